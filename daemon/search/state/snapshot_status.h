#pragma once

#include <cstdint>
#include <string>

#include "search/state/tuning.h"

namespace ijon {

// What all the workers of a campaign know about its snapshots.
struct SnapshotStatus {
  std::string obstacle;   // why they are off until the next start; empty if they are not
  double gain = 0;        // a whole run's time over a resumed one's; 0 while none are in use
  bool have_run = false;  // since they last rested

  void forbid(const std::string& reason) {
    if (obstacle.empty()) obstacle = reason;
    gain = 0;
  }

  // Whether a whole run repeated what a snapshot found.
  void note_verification(bool has_held) {
    (has_held ? verified : failures)++;
    if (failures >=
        tuning::most_failed_verifications + verified / tuning::verifications_per_failure)
      forbid("whole runs do not repeat what they find");
  }

  std::uint64_t verified = 0;
  std::uint64_t failures = 0;
};

}  // namespace ijon
