#include "workers/fair_share.h"

#include <algorithm>
#include <cmath>

namespace ijon {
namespace {

// A target is passed over for at most this many slices, plus some for each target, however low its
// weight is.
constexpr std::size_t longest_wait_slices = 50;
constexpr std::size_t longest_wait_slices_per_target = 4;
// Starting another fuzzer costs processes and memory, so a target that would need one must be this
// many slices behind the others before it is chosen.
constexpr int new_fuzzer_penalty_slices = 8;
// Changing targets costs warm caches, so the target that a worker ran last has this head start.
constexpr int same_target_bonus_slices = 1;

// A find doubles a target's weight, and the bonus fades.
double effective_weight(const FairShare::Claim& claim, Instant now) {
  constexpr Seconds fading{30};
  return claim.weight * (1 + std::exp(-Seconds{now - claim.last_find} / fading));
}

// The claim with the lowest rank runs next.
Seconds rank(const FairShare::Claim& claim, const FairShare::Claim* previous) {
  const double slices = (claim.needs_new_fuzzer ? new_fuzzer_penalty_slices : 0) -
                        (&claim == previous ? same_target_bonus_slices : 0);
  return claim.virtual_time + FairShare::slice * slices / claim.weight;
}

}  // namespace

FairShare::Claim& FairShare::add(double weight, Instant now) {
  claims_.push_back({.weight = weight, .last_find = now, .virtual_time = floor_, .last_turn = now});
  return claims_.back();
}

void FairShare::remove(const Claim& claim) {
  claims_.remove_if([&](const Claim& other) { return &other == &claim; });
}

FairShare::Claim* FairShare::pick(Instant now, const Claim* previous) {
  Claim* best = nullptr;
  Claim* longest_waiting = nullptr;
  Seconds lowest = Seconds::max();
  for (Claim& claim : claims_) {
    if (!claim.ready) {
      claim.virtual_time = std::max(claim.virtual_time, floor_);
      continue;
    }
    lowest = std::min(lowest, claim.virtual_time);
    if (best == nullptr || rank(claim, previous) < rank(*best, previous)) best = &claim;
    if (longest_waiting == nullptr || claim.last_turn < longest_waiting->last_turn) {
      longest_waiting = &claim;
    }
  }
  if (best == nullptr || longest_waiting == nullptr) return nullptr;
  floor_ = std::max(floor_, lowest);
  const Seconds patience =
      slice * (longest_wait_slices + longest_wait_slices_per_target * claims_.size());
  if (now - longest_waiting->last_turn > patience) best = longest_waiting;
  best->virtual_time += slice / effective_weight(*best, now);
  best->last_turn = now;
  return best;
}

void FairShare::settle(Claim& claim, Seconds used, Instant now) {
  claim.virtual_time += (used - slice) / effective_weight(claim, now);
  claim.last_turn = now;
}

}  // namespace ijon
