#pragma once

#include <optional>
#include <span>
#include <vector>

#include "corpus/entry.h"
#include "execute/snapshot_table.h"
#include "search/snapshots/snapshot_gauge.h"

namespace ijon {

// Where to cut an input that has `left` bytes to run from `offset` on. Cuts lie on a grid, so that
// related inputs can share a snapshot. The more bytes are left, the coarser the grid is.
Cut cut_before(std::size_t offset, std::size_t left, CostModel model);

// Steers havoc while snapshots are in use. A mutant that keeps its parent up to near the end is
// cheap, and always runs. One that changes earlier bytes runs while such mutants are within their
// share of the time, which follows what each kind has paid.
class CutPlanner {
 public:
  void begin_batch();

  // Returns false for a mutant that should make way for another. `index` is its place in the batch.
  [[nodiscard]] bool admit(std::size_t index, const Entry& parent, ByteView mutant,
                           CostModel model);

  // For a format that chooses the cut itself. That mutant always runs.
  void place(std::size_t index, Cut cut);

  // By the place in the batch; the list may end early.
  [[nodiscard]] std::span<const Cut> all() const { return cuts_; }

  void note(std::size_t index, Cost cost, bool has_found);

 private:
  enum class Depth : std::uint8_t { whole, near, far };

  std::vector<Cut> cuts_;
  std::vector<Depth> depths_;
  unsigned refusals_in_a_row_ = 0;
  Cost far_credit_;
  Cost far_planned_;  // in this batch
  Cost near_cost_per_find_;
  Cost far_cost_per_find_;
};

}  // namespace ijon
