// Writes the faults of a typed test as examples, which a person can read, edit and commit.
#pragma once

#include "inspect/replay/stored_target.h"
#include "support/progress.h"

namespace ijon {

struct ExampleFile {
  std::filesystem::path path;
  bool is_new = false;
};

// A file is named after the example as it was found, and one that is there already is left as it
// is. Throws `Failure`, also if the target is no typed test.
std::vector<ExampleFile> write_examples(const StoredTarget& target,
                                        const std::filesystem::path& folder, Progress& progress);

}  // namespace ijon
