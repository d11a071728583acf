#include "schedule/power.h"

#include <algorithm>
#include <cmath>

#include "schedule/tuning.h"

namespace ijon {
namespace {

constexpr double most_power = tuning::most_aflfast_power;

double aflfast_power(PowerSchedule schedule, const Standing& standing) {
  const double turns = standing.turns + 1.0;
  const double frequency = (standing.hits + 1) / (standing.mean_hits + 1);
  const double doubling = std::exp2(std::min(turns - 1, tuning::most_aflfast_doublings));
  switch (schedule) {
    case PowerSchedule::fast: return doubling / frequency;
    case PowerSchedule::coe: return frequency > 1 ? 0 : doubling;
    case PowerSchedule::lin: return std::min(turns, most_power) / frequency;
    case PowerSchedule::quad: return std::min(turns * turns, most_power) / frequency;
    // Power only divides time among entries, so a constant that is high for all would change
    // nothing. `exploit` is high for the favoured entries alone.
    case PowerSchedule::exploit: return standing.is_favoured ? most_power : 1;
    default: return 1;
  }
}

}  // namespace

double power_of(PowerSchedule schedule, const Standing& standing) {
  const double favour = standing.is_favoured ? 1 : tuning::unfavoured_power;
  if (schedule == PowerSchedule::frontier) {
    return favour * (standing.is_major ? 1 : tuning::minor_power) / (1 + standing.hits);
  }
  return favour *
         std::clamp(aflfast_power(schedule, standing), 1 / most_power, most_power * most_power);
}

}  // namespace ijon
