// Diagnoses a target's saved crashes, and keeps each result in OUT/NAME/reports/.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "inspect/replay/stored_target.h"
#include "replay/replayer.h"
#include "support/progress.h"

namespace ijon {

struct CrashReport {
  std::uint64_t input_hash = 0;
  std::uint64_t program_stamp = 0;  // of the build that was last tried
  bool reproducible = false;        // in that build
  Diagnosis diagnosis;              // from the last build in which it crashed
};

class Triage {
 public:
  using Warn = std::function<void(const std::string&)>;

  // `target` must outlive this.
  Triage(const StoredTarget& target, Warn warn, const std::atomic<bool>* interrupt = nullptr)
      : target_(target),
        warn_(std::move(warn)),
        interrupt_(interrupt),
        judge_(target.settings, warn_, interrupt) {}

  // Runs the input unless this build has been tried on it. If the target cannot run, it warns once
  // and gives what was kept. Throws `Failure`, also on the interrupt.
  CrashReport examine(const InputFile& input);

 private:
  const StoredTarget& target_;
  Warn warn_;
  const std::atomic<bool>* interrupt_;
  Judge judge_;
  bool is_unusable_ = false;
};

// One fault, however many saved inputs hit it.
struct Crash {
  Diagnosis diagnosis;
  bool reproducible = false;
  std::vector<std::filesystem::path> inputs;  // the best one to debug with comes first
  std::size_t earlier_inputs = 0;             // that must run before it, in the same process
  std::string command;                        // for a shell; it runs the first input
};

// Those that reproduce come first, and then the oldest.
[[nodiscard]] std::vector<Crash> list_crashes(const StoredTarget& target, Progress& progress);

}  // namespace ijon
