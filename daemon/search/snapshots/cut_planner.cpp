#include "search/snapshots/cut_planner.h"

#include <algorithm>
#include <bit>

namespace ijon {
namespace {

constexpr unsigned most_refusals = 64;

}  // namespace

Cut cut_before(std::size_t offset, std::size_t left, CostModel model) {
  const double worth_a_process = std::clamp(model.process / model.byte, 1.0, 1e9);
  const std::size_t step =
      std::bit_floor(std::max(static_cast<std::size_t>(worth_a_process), left / 4));
  return {offset / step * step, step};
}

void CutPlanner::begin_batch() {
  cuts_.clear();
  depths_.clear();
  far_planned_ = 0;
}

bool CutPlanner::admit(std::size_t index, const Entry& parent, ByteView mutant, CostModel model) {
  const std::size_t kept = Difference(*parent.bytes, mutant).start;
  const std::size_t distance = parent.bytes->size() - kept;
  // The longer an entry misses, the further back its mistake lies.
  const bool is_near = distance <= 64 + parent.misses / 4;
  if (!is_near) {
    if (far_planned_ >= far_credit_ && ++refusals_in_a_row_ < most_refusals) return false;
    far_planned_ += model.process + model.byte * static_cast<double>(distance);
  }
  refusals_in_a_row_ = 0;
  cuts_.resize(index);
  cuts_.push_back(cut_before(kept, distance, model));
  depths_.resize(index, Depth::whole);
  depths_.push_back(is_near ? Depth::near : Depth::far);
  return true;
}

void CutPlanner::note(std::size_t index, double cost, bool has_found) {
  if (index >= depths_.size() || depths_[index] == Depth::whole) return;
  const bool is_near = depths_[index] == Depth::near;
  double& cost_per_find = is_near ? near_cost_per_find_ : far_cost_per_find_;
  cost_per_find = (cost_per_find + cost) * (has_found ? 0.75 : 1);
  // Once neither kind pays, this settles at a fifth of the time for the far.
  const double weight = near_cost_per_find_ / (16 * far_cost_per_find_ + 1);
  far_credit_ += is_near ? cost * std::clamp(weight, 0.1, 9.0) : -cost;
  far_credit_ = std::min(far_credit_, 16 * std::max(cost, 1e6));
}

}  // namespace ijon
