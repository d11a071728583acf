// What the edge counters say about each mark of the optimised program.
#pragma once

#include <vector>

#include "program/branches/program.h"
#include "program/graph/block_coverage.h"

namespace ijon {

enum class Proof : std::uint8_t {
  none,
  possible,
  by_failed_run,  // it happened, in a run that may have stopped at any later point
  by_good_run,
};

struct Fact {
  [[nodiscard]] bool is_possible() const { return proof >= Proof::possible; }
  [[nodiscard]] bool is_proved() const { return proof >= Proof::by_failed_run; }
  [[nodiscard]] Fact at_most(Proof limit) const { return {std::min(proof, limit), witness}; }
  // Keeps the stronger of the two, and returns whether that is the other.
  bool raise(const Fact& other) {
    if (other.proof <= proof) return false;
    *this = other;
    return true;
  }

  Proof proof = Proof::none;
  std::uint32_t witness = BlockCoverage::no_input;
};

// One copy of a mark.
struct BlockSighting {
  Mark mark;
  Fact fact;
  std::optional<std::uint32_t> edge;  // the counter of its compiled block, if that has one
  bool is_after_start = false;        // it ran for an input, and not only before the first
  bool is_in_use = false;             // its compiled function has run
};

// By the counts of all inputs, or else by those of one run. For one run, the functions that it
// never entered are left out.
[[nodiscard]] std::vector<BlockSighting> sightings_of(const SourceProgram& program,
                                                      const BlockCoverage& coverage,
                                                      const RunEdges* run = nullptr);

}  // namespace ijon
