// Runs all that a target has stored against its present build.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "inspect/replay/stored_target.h"
#include "support/progress.h"
#include "triage/diagnosis.h"

namespace ijon {

struct FailingInput {
  std::filesystem::path input;
  Diagnosis diagnosis;
  std::string command;  // for a shell
};

struct Regression {
  std::size_t inputs = 0;  // that were run
  std::vector<FailingInput> failing;
};

// Changes nothing in the folder. Throws what Executor throws: a build that cannot run has not
// passed.
[[nodiscard]] Regression regress(const StoredTarget& target, Progress& progress);

}  // namespace ijon
