// Decides from counts alone whether a reused process pays, so that a seeded campaign repeats.
//
// Such a process ends at each crash and each run that is to be alone, and a new one costs several
// forks. Where that happens too often, reuse rests.
#pragma once

#include <algorithm>
#include <cstdint>

#include "search/snapshots/tuning.h"

namespace ijon {

class ReuseGauge {
 public:
  [[nodiscard]] bool is_resting() const { return rest_ > 0; }
  [[nodiscard]] bool has_process() const { return has_process_; }

  void note_forked() { rest_ -= rest_ > 0 ? 1 : 0; }
  void note_process_ended() { has_process_ = false; }

  void note_reused(bool lives_on) {
    credit_ = std::min(credit_ + 1 - (has_process_ ? 0 : tuning::forks_per_reused_process),
                       tuning::most_reuse_credit);
    has_process_ = lives_on;
    if (credit_ == tuning::most_reuse_credit) last_rest_ = 0;
    if (credit_ > -tuning::most_reuse_credit) return;
    credit_ = 0;
    rest_ = last_rest_ =
        std::clamp(2 * last_rest_, tuning::least_reuse_rest, tuning::most_reuse_rest);
  }

 private:
  bool has_process_ = false;
  int credit_ = 0;          // in forks saved
  std::uint32_t rest_ = 0;  // forked runs that are left of it
  std::uint32_t last_rest_ = 0;
};

}  // namespace ijon
