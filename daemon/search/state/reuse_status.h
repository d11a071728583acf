#pragma once

#include <cstdint>
#include <string>

#include "search/state/tuning.h"

namespace ijon {

// What all the workers of a campaign know about running its program's `main` in a reused process.
struct ReuseStatus {
  std::string obstacle;    // why each input has a fork until the next start; empty if not
  bool is_in_use = false;  // false also while reuse rests, because it did not pay

  void forbid(const std::string& reason) {
    if (obstacle.empty()) obstacle = reason;
    is_in_use = false;
  }

  // Whether a forked run repeated what a reused process found.
  void note_verification(bool has_held) {
    (has_held ? verified : failures)++;
    if (failures >=
        tuning::most_failed_verifications + verified / tuning::verifications_per_failure)
      forbid("forked runs do not repeat what a reused process finds");
  }

  std::uint64_t verified = 0;
  std::uint64_t failures = 0;
};

}  // namespace ijon
