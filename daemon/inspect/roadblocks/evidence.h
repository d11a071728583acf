// All that a corpus shows about the branches of the source.
#pragma once

#include <map>
#include <vector>

#include "inspect/coverage/coverage.h"
#include "inspect/roadblocks/comparisons.h"
#include "program/branches/buffers.h"
#include "program/branches/causes.h"
#include "program/branches/uncalled.h"
#include "triage/symbolizer.h"

namespace ijon {

// Its arguments must outlive it.
class Evidence {
 public:
  Evidence(const SourceProgram& program, const Coverage& coverage, const Comparisons& comparisons,
           Symbolizer& names, Progress& progress);

  [[nodiscard]] const SourceProgram& program() const { return program_; }
  [[nodiscard]] const std::vector<BlockReach>& reach() const { return reach_; }
  [[nodiscard]] const HarnessBuffers& buffers() const { return buffers_; }
  [[nodiscard]] const UncalledCode& uncalled() const { return uncalled_; }
  [[nodiscard]] const SourceBranch& branch_of(const ClosedWay& way) const {
    return program_.branches[*program_.blocks[way.block].branch];
  }

  // The ways that no copy of their branch has taken, though one has been reached.
  [[nodiscard]] std::vector<ClosedWay> closed_ways() const;
  [[nodiscard]] bool was_taken(const ClosedWay& way) const;
  // An input that reaches the block.
  [[nodiscard]] std::uint32_t witness(BlockId block) const { return reach_[block].witness; }
  // What the comparison hooks saw there; null if nothing, as for pointers.
  [[nodiscard]] const SeenComparison* comparison(const ClosedWay& way) const;

 private:
  struct Seen {
    const Place* place;
    const SeenComparison* comparison;
  };
  using Line = std::pair<std::string, std::uint32_t>;

  [[nodiscard]] const SeenComparison* switch_with(const ClosedWay& way, std::int64_t value) const;
  [[nodiscard]] bool hooks_saw_taken(const ClosedWay& way) const;
  [[nodiscard]] bool is_closed(const ClosedWay& way) const;

  const SourceProgram& program_;
  std::vector<BlockReach> reach_;
  HarnessBuffers buffers_;
  UncalledCode uncalled_;
  std::multimap<Line, Seen> seen_;
};

}  // namespace ijon
