#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "model/cost.h"

namespace ijon {

// What a run costs: a process, and each byte that it does not skip.
struct CostModel {
  Cost process;
  Cost byte;
};

// Sums over inputs that ran both whole and from a snapshot, in which the latest weigh most.
class PairedCosts {
 public:
  struct Pair {
    Cost whole;
    Cost resumed;
    double skipped = 0;  // bytes
    double size = 0;
  };

  void add(const Pair& pair);

  [[nodiscard]] Cost saving_per_byte() const;
  // Of a whole run, by a snapshot at its very end.
  [[nodiscard]] double part_to_save() const { return saving_per_byte() * sum_.size / sum_.whole; }

 private:
  Pair sum_;
};

// Decides from costs alone whether snapshots pay. It tries them on inputs that are slow enough,
// goes on while audits show a gain, and otherwise rests, ever longer, before it tries again.
class SnapshotGauge {
 public:
  // For an input of that size whose mutants cost `cost`; none if it should run whole.
  [[nodiscard]] std::optional<CostModel> cost_model_for(std::size_t size, Cost cost) const;

  void note_whole(Cost cost) {
    least_cost_ = std::min(least_cost_, cost);
    rest_ -= cost;
  }
  void note_reused(Cost cost);
  // Whether a snapshot has to beat a reused process, and not only a fork.
  void set_reusing(bool is_reusing) { is_reusing_ = is_reusing; }
  // Returns whether to audit this run.
  [[nodiscard]] bool note_resumed(Cost cost);
  void note_audit(const PairedCosts::Pair& pair);

  [[nodiscard]] bool is_resting() const { return rest_ > Cost{}; }
  [[nodiscard]] bool has_shown_gain() const;
  [[nodiscard]] Cost saving_per_byte() const { return pairs_.saving_per_byte(); }

 private:
  Cost least_cost_ = Cost::infinite();  // of a run with a process of its own
  Cost least_reused_cost_ = Cost::infinite();
  bool is_reusing_ = false;
  PairedCosts pairs_;
  std::uint32_t audits_ = 0;  // of this probation
  Cost probation_cost_;
  Cost until_audit_;
  Cost rest_;
  double patience_ = 1;  // the next rest, over the cost of the probation before it
};

}  // namespace ijon
