// Lets time pass for an idle server at once: for its clocks, timers, timeouts and sleeps.
#pragma once

#include "supervisor/monitor.h"

namespace ijon::supervisor {

// Whether the shim in that process handles the supervisor's signal. Any other would die of it.
[[nodiscard]] bool takes_orders(pid_t process);

// It lasts for one stretch of time, which passes from one deadline to the next, since each may set
// another.
class Timekeeper {
 public:
  using Time = std::chrono::milliseconds;

  // `copy` and `deadline` are as for Monitor::await_idle.
  Timekeeper(Monitor& monitor, pid_t copy, Clock::time_point deadline, bool includes_helpers)
      : monitor_(monitor), copy_(copy), deadline_(deadline), includes_helpers_(includes_helpers) {}

  // The next step, or Time::max() if nothing waits for a time. Steps grow with the time that has
  // passed, so that a quick ticker does not make a long wait slow.
  [[nodiscard]] Time next_step();
  // Returns false if the server has ended.
  bool pass(Time time);

  [[nodiscard]] Time passed() const { return passed_; }

 private:
  bool order_all(Time time);

  Monitor& monitor_;
  pid_t copy_;
  Clock::time_point deadline_;
  bool includes_helpers_;
  Time passed_{};
};

}  // namespace ijon::supervisor
