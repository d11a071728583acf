// Which blocks a target's stored inputs reach.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "inspect/coverage/graph.h"
#include "inspect/replay/stored_target.h"
#include "support/progress.h"

namespace ijon {

struct Coverage {
  static constexpr std::uint32_t no_input = UINT32_MAX;

  [[nodiscard]] bool has_run(BlockId block) const { return witness[block] != no_input; }
  [[nodiscard]] const std::string& module_of(BlockId block) const {
    return modules[graph.blocks[block].module].path;
  }

  std::vector<InputFile> inputs;   // the queue, the best inputs and the crashes
  std::vector<float> nanoseconds;  // for each input; 0 unless it ended well
  std::vector<Module> modules;
  Graph graph;                         // from gcc it has only the blocks that ran, with no function
  std::vector<std::uint32_t> witness;  // for each block, a short input that reaches it
  std::vector<bool> is_counted;        // for each block: a counter says so, not only the graph
};

// Replays with annotations off, so that IJON_DISABLE hides nothing. Throws what Executor throws.
[[nodiscard]] Coverage measure_coverage(const StoredTarget& target, Progress& progress);
// The same for other inputs than the stored ones.
[[nodiscard]] Coverage measure_coverage(const StoredTarget& target, std::vector<InputFile> inputs,
                                        Progress& progress);

// A witness of a block is an input that reaches it. This finds witnesses for the blocks that have
// no counter, from the counted blocks that cannot run without them.
void infer_witnesses(const Graph& graph, std::vector<std::uint32_t>& witness);

}  // namespace ijon
