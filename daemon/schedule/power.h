// Power schedules: how much of its site's time an entry deserves.
#pragma once

#include <cstdint>

#include "model/power_schedule.h"

namespace ijon {

struct Standing {
  std::uint32_t turns = 0;  // that it has had
  double hits = 0;          // sampled runs that reached the feature it was kept for
  double mean_hits = 0;     // of recent picks
  bool is_favoured = false;
  bool is_major = false;
};

// Above 0. An entry of twice the power gets twice the time.
double power_of(PowerSchedule schedule, const Standing& standing);

}  // namespace ijon
