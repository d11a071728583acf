#include "search/snapshots/cut_planner.h"

#include <algorithm>
#include <bit>

#include "search/snapshots/tuning.h"

namespace ijon {

Cut cut_before(std::size_t offset, std::size_t left, CostModel model) {
  // A step of fewer bytes would save less than the extra process costs.
  const double worth_a_process = std::clamp(model.process / model.byte, 1.0, 1e9);
  const std::size_t step = std::bit_floor(
      std::max(static_cast<std::size_t>(worth_a_process), left / tuning::grid_divisor));
  return {offset / step * step, step};
}

void CutPlanner::begin_batch() {
  cuts_.clear();
  depths_.clear();
  far_planned_ = {};
}

bool CutPlanner::admit(std::size_t index, const Entry& parent, ByteView mutant, CostModel model) {
  const std::size_t kept = Difference(*parent.bytes, mutant).start;
  const std::size_t distance = parent.bytes->size() - kept;
  const bool is_near =
      distance <= tuning::near_bytes + parent.misses / tuning::misses_per_near_byte;
  if (!is_near) {
    if (far_planned_ >= far_credit_ && ++refusals_in_a_row_ < tuning::most_refusals) return false;
    far_planned_ += model.process + model.byte * static_cast<double>(distance);
  }
  refusals_in_a_row_ = 0;
  place(index, cut_before(kept, distance, model));
  depths_.resize(index, Depth::whole);
  depths_.push_back(is_near ? Depth::near : Depth::far);
  return true;
}

void CutPlanner::place(std::size_t index, Cut cut) {
  cuts_.resize(index);
  cuts_.push_back(cut);
}

void CutPlanner::note(std::size_t index, Cost cost, bool has_found) {
  if (index >= depths_.size() || depths_[index] == Depth::whole) return;
  const bool is_near = depths_[index] == Depth::near;
  Cost& cost_per_find = is_near ? near_cost_per_find_ : far_cost_per_find_;
  cost_per_find = (cost_per_find + cost) * (has_found ? tuning::cost_kept_by_a_find : 1);
  const double weight = near_cost_per_find_ / (tuning::far_handicap * far_cost_per_find_ + Cost{1});
  far_credit_ += is_near
                     ? cost * std::clamp(weight, tuning::least_far_weight, tuning::most_far_weight)
                     : -cost;
  far_credit_ = std::min(
      far_credit_, tuning::most_far_credit_runs * std::max(cost, tuning::least_far_credit_run));
}

}  // namespace ijon
