#include "execute/watchdog.h"

#include <algorithm>
#include <csignal>
#include <utility>

namespace ijon {

using std::chrono::milliseconds;

milliseconds Watchdog::pause() const {
  return std::clamp(limits_.timeout / 4, milliseconds{1}, milliseconds{10});
}

int Watchdog::look(std::uint32_t run, std::uint32_t phase, const std::optional<Vitals>& child,
                   Clock::time_point now) {
  const bool starting = phase == IJON_PHASE_STARTING;
  if (run != run_ || starting != starting_ || (child && child->is_dumping_core)) since_ = now;
  run_ = run;
  starting_ = starting;
  if (!child) return 0;
  if (killed_ == run) return next_signal();

  if (memory_limit_ != 0 && child->peak_bytes > memory_limit_) {
    cause_ = Outcome::out_of_memory;
  } else if (now - since_ >= (starting ? start_limit : limits_.timeout)) {
    cause_ = Outcome::hang;
    samples_left_ = limits_.stack_samples;
  } else if (limits_.interrupted()) {
    cause_ = Outcome::lost;
  } else {
    return 0;
  }
  killed_ = run;
  since_ = now;  // the server gets its time to answer from here
  owes_kill_ = true;
  return next_signal();
}

int Watchdog::next_signal() {
  if (samples_left_ == 0) return std::exchange(owes_kill_, false) ? SIGKILL : 0;
  samples_left_--;
  return IJON_SAMPLE_SIGNAL;
}

bool Watchdog::wants_stop(Clock::time_point now) const {
  return killed_ || limits_.interrupted() || now - start_ >= limits_.batch_time;
}

bool Watchdog::has_given_up(Clock::time_point now) const {
  const Clock::duration patience = limits_.interrupted() ? milliseconds{200}
                                   : starting_           ? start_limit + milliseconds{2000}
                                                         : limits_.timeout + milliseconds{3000};
  return now - since_ > patience;
}

void Watchdog::explain(std::span<Run> runs) const {
  if (!killed_) return;
  for (std::size_t index = *killed_; index < runs.size(); index++) {
    Run& run = runs[index];
    // A sample wakes a run that sleeps, which may then end in any way. It was still a hang, unless
    // the shim has signed a fault from before the samples.
    const bool is_signed = run.outcome == Outcome::crash && run.fault != 0;
    const bool was_sampled = cause_ == Outcome::hang && limits_.stack_samples > 0 && !is_signed;
    if (run.signal != SIGKILL && !was_sampled) continue;
    // The kill may have come just too late, and hit the next run.
    run.outcome = index == *killed_ ? cause_ : Outcome::lost;
    run.signal = 0;
  }
}

}  // namespace ijon
