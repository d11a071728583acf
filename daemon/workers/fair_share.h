// Decides which target gets the next time slice of a worker, by weighted fair queueing. Each target
// has a virtual time: the time that it has run, divided by its weight. The target with the lowest
// virtual time goes first. Not thread-safe.
#pragma once

#include <cstddef>
#include <list>

#include "support/time.h"

namespace ijon {

class FairShare {
 public:
  static constexpr std::chrono::milliseconds slice{30};

  // One target's standing with the scheduler.
  struct Claim {
    double weight = 1;
    // The caller keeps these three up to date.
    bool ready = true;
    bool needs_new_fuzzer = false;
    Instant last_find;

    Seconds virtual_time{};
    Instant last_turn;
  };

  // The returned reference is valid until the claim is removed.
  Claim& add(double weight, Instant now);
  void remove(const Claim& claim);

  // Chooses the claim to run next, or null if none is ready. It is charged for a whole slice at
  // once, so that other workers do not all choose the same one. `previous` is what this worker ran
  // last; it is never dereferenced, so it may have been removed.
  Claim* pick(Instant now, const Claim* previous);

  // Replaces the slice that `pick` charged with the time that was really used.
  static void settle(Claim& claim, Seconds used, Instant now);

 private:
  std::list<Claim> claims_;
  // The lowest virtual time among the ready claims. New and waiting claims are raised to it, so
  // that a target cannot save up time while it is not ready.
  Seconds floor_{};
};

}  // namespace ijon
