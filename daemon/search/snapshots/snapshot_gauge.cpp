#include "search/snapshots/snapshot_gauge.h"

#include <algorithm>
#include <utility>

namespace ijon {
namespace {

constexpr std::uint32_t audits_in_a_trial = 6;
constexpr double least_part_to_save = 0.33;
// Audits, and trials that fail, each come to take this part of the time.
constexpr double overhead = 0.02;

}  // namespace

void PairedCosts::add(const Pair& pair) {
  constexpr double memory = 0.875;
  sum_ = {memory * sum_.whole + pair.whole, memory * sum_.resumed + pair.resumed,
          memory * sum_.skipped + pair.skipped, memory * sum_.size + pair.size};
}

double PairedCosts::saving_per_byte() const {
  return std::max(sum_.whole - sum_.resumed, 0.0) / std::max(sum_.skipped, sum_.size / 8 + 1);
}

bool SnapshotGauge::has_shown_gain() const { return audits_ >= audits_in_a_trial; }

std::optional<CostModel> SnapshotGauge::cost_model_for(std::size_t size, double cost) const {
  constexpr std::size_t least_size = 16;
  if (is_resting() || size < least_size) return std::nullopt;
  const auto bytes = static_cast<double>(size);
  const double byte = has_shown_gain() ? pairs_.saving_per_byte() : (cost - least_cost_) / bytes;
  if (byte * bytes <= least_cost_) return std::nullopt;
  return CostModel{least_cost_, byte};
}

void SnapshotGauge::note_whole(double cost) {
  least_cost_ = std::min(least_cost_, cost);
  rest_ -= cost;
}

bool SnapshotGauge::note_resumed(double cost) {
  if (!has_shown_gain()) trial_cost_ += cost;
  // Not the run that uses up the wait: that is most often one that was held up.
  const bool is_due = until_audit_ <= 0;
  until_audit_ -= cost;
  return is_due;
}

void SnapshotGauge::note_audit(const PairedCosts::Pair& pair) {
  pairs_.add(pair);
  if (!has_shown_gain()) trial_cost_ += pair.whole;
  audits_++;
  until_audit_ = has_shown_gain() ? pair.whole / overhead : 2 * pair.resumed;
  // After a long good spell, one bad sample is more likely noise.
  if (audits_ == 2 * audits_in_a_trial) patience_ = 1;
  if (!has_shown_gain() || pairs_.part_to_save() >= least_part_to_save) return;
  rest_ = std::exchange(trial_cost_, 0) * patience_;
  patience_ = std::min(4 * patience_, 1 / overhead);
  pairs_ = {};
  audits_ = 0;
  until_audit_ = 0;
}

}  // namespace ijon
