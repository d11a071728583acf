// Which blocks a target's stored inputs reach.
#pragma once

#include <vector>

#include "inspect/replay/stored_target.h"
#include "program/graph/block_coverage.h"
#include "support/progress.h"

namespace ijon {

struct Coverage : BlockCoverage {
  // With the code that runs only before the first input too. No input can turn a branch there, so
  // roadblocks leave that out.
  [[nodiscard]] BlockCoverage with_start() const;

  EdgeWitnesses witnesses_with_start;
  std::vector<InputFile> inputs;   // the queue, the best inputs and the crashes
  std::vector<float> nanoseconds;  // for each input; 0 unless it ended well
};

// Replays with annotations off, so that IJON_DISABLE hides nothing. Throws what Executor throws.
[[nodiscard]] Coverage measure_coverage(const StoredTarget& target, Progress& progress);
// The same for other inputs than the stored ones.
[[nodiscard]] Coverage measure_coverage(const StoredTarget& target, std::vector<InputFile> inputs,
                                        Progress& progress);

}  // namespace ijon
