#pragma once

#include <algorithm>
#include <chrono>

#include "model/search_settings.h"
#include "schedule/tuning.h"

namespace ijon {

// How long a run may take. Unless the user has set that, it follows the slowest kept input.
class TimeoutPolicy {
 public:
  explicit TimeoutPolicy(const SearchSettings& settings) : settings_(settings) {}

  void note_kept_input(double nanoseconds) { slowest_ = std::max(slowest_, nanoseconds); }
  [[nodiscard]] std::chrono::duration<double, std::nano> slowest_kept_input() const {
    return std::chrono::duration<double, std::nano>{slowest_};
  }

  // For ordinary runs.
  [[nodiscard]] std::chrono::milliseconds ordinary() const {
    if (settings_.timeout) return *settings_.timeout;
    const double limit =
        std::min(tuning::timeout_base_milliseconds + slowest_ * tuning::timeout_factor / 1e6,
                 tuning::most_timeout_milliseconds);
    const std::chrono::milliseconds timeout{static_cast<std::int64_t>(limit)};
    // The clock must not decide a seeded campaign, so there only a true hang meets the timeout.
    const bool must_be_patient = settings_.deterministic || slowest_ == 0;
    return must_be_patient ? std::max(timeout, tuning::least_patient_timeout) : timeout;
  }

  // For making sure of a hang, and for inputs that must not be lost to a busy machine.
  [[nodiscard]] std::chrono::milliseconds patient() const {
    return settings_.timeout.value_or(std::max(ordinary(), tuning::least_patient_timeout));
  }

 private:
  const SearchSettings& settings_;
  double slowest_ = 0;  // nanoseconds
};

}  // namespace ijon
