// Whether a campaign may still use one of its shortcuts. All its workers share this.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "search/state/tuning.h"

namespace ijon {

class ShortcutTrust {
 public:
  // Why it is off until the next start; empty if it is not.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }
  [[nodiscard]] bool is_forbidden() const { return !obstacle_.empty(); }

  // The first reason stays. An empty one does nothing.
  void forbid(std::string_view reason) {
    if (obstacle_.empty()) obstacle_ = reason;
  }

  // How many times as fast it makes a run, or 1 if that is not measured. It is 0 while the shortcut
  // is forbidden, or rests because it did not pay.
  [[nodiscard]] double gain() const { return is_forbidden() ? 0 : gain_; }
  void set_gain(double gain) { gain_ = gain; }

  // Whether a whole run repeated what the shortcut found.
  void note_verification(bool has_held) {
    (has_held ? verified_ : failures_)++;
    if (failures_ >=
        tuning::most_failed_verifications + verified_ / tuning::verifications_per_failure) {
      forbid("whole runs do not repeat what was found");
    }
  }

 private:
  std::string obstacle_;
  double gain_ = 0;
  std::uint64_t verified_ = 0;
  std::uint64_t failures_ = 0;
};

}  // namespace ijon
