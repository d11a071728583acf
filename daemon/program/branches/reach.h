// Which blocks of the source a corpus has reached, by the counters of the optimised program.
//
// A block has run if any copy of any of its code has. It has never run only if some code with an
// effect is left of it, or of all that follows it, and none of that has. Of the rest nothing is
// known, so no roadblock may rest on them.
#pragma once

#include <cstdint>
#include <vector>

#include "program/branches/program.h"
#include "program/graph/block_coverage.h"

namespace ijon {

struct BlockReach {
  [[nodiscard]] bool has_run() const { return witness != BlockCoverage::no_input; }

  std::uint32_t witness = BlockCoverage::no_input;
  bool hides_edge = false;  // an edge that was never taken starts with a copy of its code
  bool has_effect = false;  // in some of the code that is left of it
  bool has_never_run = false;
  bool is_after_start = false;  // it ran for an input, and not only before the first
  bool went_every_way = false;  // a copy of its branch did
  bool left_a_way = false;      // a copy of its branch ran, and did not
  // It has no counter of its own, so a call in it that never came back would have left no trace.
  bool is_uncounted = false;
  bool is_merged =
      false;  // only the operands of the branch before it can confirm that it never ran
};

// For each block of the program.
[[nodiscard]] std::vector<BlockReach> find_reach(const SourceProgram& program,
                                                 const BlockCoverage& coverage);

}  // namespace ijon
