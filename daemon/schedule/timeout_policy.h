#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>

#include "model/search_settings.h"
#include "schedule/tuning.h"

namespace ijon {

// How long a run may take, unless the user has set that. Only the user's own inputs can raise it
// far. If finds could, each slow one would let a slower one in.
class TimeoutPolicy {
 public:
  explicit TimeoutPolicy(const SearchSettings& settings) : settings_(settings) {}

  // `is_mutant` is false for seeds, and for what earlier starts and other fuzzers have kept.
  void note_kept_input(double nanoseconds, bool is_mutant) {
    slowest_ = std::max(slowest_, nanoseconds);
    if (!is_mutant) slowest_given_ = std::max(slowest_given_, nanoseconds);
  }
  // Where many mutants hang, each gets less time. Nothing new is lost by that, since a run that
  // times out on a new path is run again with patience.
  void note_mutants(Cost cost_of_finished, std::size_t timeouts) {
    base_ += cost_of_finished / Cost::milliseconds(1) * tuning::timeout_base_recovery;
    base_ *= std::pow(tuning::timeout_base_kept_by_a_timeout, timeouts);
    base_ = std::clamp(base_, tuning::least_timeout_base_milliseconds,
                       tuning::timeout_base_milliseconds);
  }

  [[nodiscard]] std::chrono::duration<double, std::nano> slowest_kept_input() const {
    return std::chrono::duration<double, std::nano>{slowest_};
  }

  // For ordinary runs: variants of an input that took that long or, by default, of any kept one.
  [[nodiscard]] std::chrono::milliseconds ordinary(std::optional<double> nanoseconds = {}) const {
    // The clock must not decide a seeded campaign, so there only a true hang meets the timeout.
    if (settings_.timeout || settings_.deterministic || slowest_ == 0) return patient();
    return std::min(nanoseconds ? limit_for(*nanoseconds, base_) : limit_for(slowest_), patient());
  }

  // For making sure of a hang, and for inputs that must not be lost to a busy machine.
  [[nodiscard]] std::chrono::milliseconds patient() const {
    if (settings_.timeout) return *settings_.timeout;
    constexpr std::chrono::milliseconds least = tuning::least_patient_timeout;
    const double found = std::min(slowest_ / 1e6, static_cast<double>(least.count()));
    return std::max({least, whole(found * tuning::patience_factor), limit_for(slowest_given_)});
  }

 private:
  static std::chrono::milliseconds whole(double milliseconds) {
    return std::chrono::milliseconds{static_cast<std::int64_t>(milliseconds)};
  }
  static std::chrono::milliseconds limit_for(double nanoseconds,
                                             double base = tuning::timeout_base_milliseconds) {
    return whole(std::min(base + nanoseconds * tuning::timeout_factor / 1e6,
                          tuning::most_timeout_milliseconds));
  }

  const SearchSettings& settings_;
  double slowest_ = 0;  // nanoseconds
  double slowest_given_ = 0;
  double base_ = tuning::timeout_base_milliseconds;
};

}  // namespace ijon
