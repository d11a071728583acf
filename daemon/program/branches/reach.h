// Which blocks, ways and lines of the source some inputs have reached.
//
// The counters of the optimised program show which marks ran, and the source's own graph shows what
// follows from that. A call may throw, exit or crash, so what comes after one can remain unknown.
#pragma once

#include <cstdint>
#include <vector>

#include "program/branches/program.h"
#include "program/graph/block_coverage.h"

namespace ijon {

// Of several copies of some code, the greatest counts.
enum class Reached : std::uint8_t { no, unknown, yes };

struct BlockReach {
  [[nodiscard]] bool has_run() const { return witness != BlockCoverage::no_input; }

  std::uint32_t witness = BlockCoverage::no_input;
  bool has_never_run = false;
  bool has_ended = false;       // it got past its last call
  bool hides_edge = false;      // it never ran, and starts a function or a way
  bool is_after_start = false;  // it ran for an input, and not only before the first
  // A way to it has no counter of its own, so a run that stopped just there would have left no
  // trace.
  bool is_uncounted = false;
  std::vector<Reached> ways;  // by successor
  std::vector<Reached> lines;
};

// For each block of the program.
[[nodiscard]] std::vector<BlockReach> find_reach(const SourceProgram& program,
                                                 const BlockCoverage& coverage);

[[nodiscard]] Reached reach_of_way(const SourceProgram& program, std::span<const BlockReach> reach,
                                   BlockId block, BlockId target);

}  // namespace ijon
