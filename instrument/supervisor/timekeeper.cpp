#include "supervisor/timekeeper.h"

#include <thread>

#include "supervisor/proc.h"
#include "supervisor/tuning.h"

namespace ijon::supervisor {

bool takes_orders(pid_t process) {
  constexpr int hexadecimal = 16;
  const std::uint64_t handled =
      number_after(read_text(proc_path(process, "status")), "SigCgt:", hexadecimal);
  return (handled >> (IJON_ORDER_SIGNAL - 1) & 1U) != 0;
}

bool Timekeeper::order_all(Time time) {
  ijon_server& shared = monitor_.shared();
  shared.passing = time.count();
  shared.wait_number++;
  shared.next_deadline = UINT32_MAX;
  for (const Process& process : monitor_.processes().all()) {
    if (shared.has_own_clocks == 0 || (process.is_helper && !includes_helpers_) ||
        (process.id != copy_ && !takes_orders(process.id)))
      continue;
    for (const pid_t thread : process.live_threads())
      monitor_.order(process.id, thread, IJON_THREAD_PASS_TIME);
  }
  if (!monitor_.await_idle(copy_, deadline_)) return false;
  if (std::exchange(shared.is_signal_due, 0) == 0) return true;
  std::this_thread::sleep_for(std::chrono::microseconds{IJON_SIGNAL_DELAY_MICROSECONDS});
  return monitor_.await_idle(copy_, deadline_);
}

// If the server ends meanwhile, the next `pass` says so.
Timekeeper::Time Timekeeper::next_step() {
  if (!order_all({})) return {};
  Time next = monitor_.shorten_sleeps({});
  if (const std::uint32_t reported = monitor_.shared().next_deadline; reported != UINT32_MAX)
    next = std::min(next, Time{reported});
  return std::max(next,
                  std::min(passed_ / tuning::steps_in_time_passed, tuning::longest_least_step));
}

bool Timekeeper::pass(Time time) {
  passed_ += time;
  monitor_.shared().waiting_process = 0;
  if (!order_all(time)) return false;
  monitor_.shorten_sleeps(time);
  return monitor_.await_idle(copy_, deadline_);
}

}  // namespace ijon::supervisor
