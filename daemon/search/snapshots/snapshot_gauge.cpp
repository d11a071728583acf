#include "search/snapshots/snapshot_gauge.h"

#include <algorithm>
#include <utility>

#include "search/snapshots/tuning.h"

namespace ijon {

using tuning::audits_in_a_probation;

void PairedCosts::add(const Pair& pair) {
  constexpr double memory = tuning::audit_memory;
  sum_ = {memory * sum_.whole + pair.whole, memory * sum_.resumed + pair.resumed,
          memory * sum_.skipped + pair.skipped, memory * sum_.size + pair.size};
}

Cost PairedCosts::saving_per_byte() const {
  return std::max(sum_.whole - sum_.resumed, Cost{}) /
         std::max(sum_.skipped, sum_.size / tuning::least_skipped_divisor + 1);
}

bool SnapshotGauge::has_shown_gain() const { return audits_ >= audits_in_a_probation; }

std::optional<CostModel> SnapshotGauge::cost_model_for(std::size_t size, Cost cost) const {
  if (is_resting() || size < tuning::least_snapshot_input) return std::nullopt;
  const auto bytes = static_cast<double>(size);
  const Cost byte = has_shown_gain() ? pairs_.saving_per_byte() : (cost - least_cost_) / bytes;
  if (byte * bytes <= least_cost_) return std::nullopt;
  return CostModel{least_cost_, byte};
}

void SnapshotGauge::note_reused(Cost cost) {
  least_reused_cost_ = std::min(least_reused_cost_, cost);
  rest_ -= cost;
}

bool SnapshotGauge::note_resumed(Cost cost) {
  if (!has_shown_gain()) probation_cost_ += cost;
  // The next run is audited, since the one that uses up the wait is often unusually slow.
  const bool is_due = until_audit_ <= Cost{};
  until_audit_ -= cost;
  return is_due;
}

void SnapshotGauge::note_audit(const PairedCosts::Pair& pair) {
  PairedCosts::Pair rival = pair;
  if (is_reusing_ && least_reused_cost_ < least_cost_) {
    rival.whole = std::max(pair.whole - (least_cost_ - least_reused_cost_), least_reused_cost_);
  }
  pairs_.add(rival);
  if (!has_shown_gain()) probation_cost_ += pair.whole;
  audits_++;
  until_audit_ = has_shown_gain() ? pair.whole / tuning::audit_share
                                  : tuning::runs_between_probation_audits * pair.resumed;
  // After a long good spell a bad result is probably noise, so the next rest is a short one.
  if (audits_ == 2 * audits_in_a_probation) patience_ = 1;
  if (!has_shown_gain() || pairs_.part_to_save() >= tuning::least_part_to_save) return;
  rest_ = std::exchange(probation_cost_, {}) * patience_;
  patience_ = std::min(tuning::rest_growth * patience_, 1 / tuning::audit_share);
  pairs_ = {};
  audits_ = 0;
  until_audit_ = {};
}

}  // namespace ijon
