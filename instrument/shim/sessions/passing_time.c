#include "shim/sessions/passing_time.h"

#include "shim/sessions/interrupted_call.h"
#include "shim/sessions/system.h"
#include "shim/world/clock.h"
#include "shim/world/timers.h"

enum { MICROSECOND = 1000, MILLISECOND = 1000000 };

static void note_deadline(uint64_t nanoseconds) {
  const uint64_t milliseconds = nanoseconds / MILLISECOND + (nanoseconds % MILLISECOND != 0);
  uint32_t* const next = &ijon_server()->next_deadline;
  uint32_t known = __atomic_load_n(next, __ATOMIC_RELAXED);
  while (milliseconds < known &&
         !__atomic_compare_exchange_n(next, &known, (uint32_t)milliseconds, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED))
    continue;
}

static void pass_for_process(const siginfo_t* order, uint64_t time) {
  if (order->si_errno == SYS_clock_nanosleep && ijon_has_fixed_clock())
    ijon_pass_time_asleep(time);
  else
    ijon_pass_time(time);
  note_deadline(ijon_time_to_first_timer());
  const uint64_t delay = (uint64_t)IJON_SIGNAL_DELAY_MICROSECONDS * MICROSECOND;
  const uint64_t to_signal = ijon_hasten_signal_timers(time, delay);
  note_deadline(to_signal);
  if (to_signal == delay) ijon_server()->is_signal_due = 1;
}

bool ijon_pass_ordered_time(const siginfo_t* order, ucontext_t* context, uint32_t timeout) {
  static uint32_t last_number;
  const uint32_t number = ijon_server()->wait_number;
  const uint32_t passing = ijon_server()->passing;
  if (__atomic_exchange_n(&last_number, number, __ATOMIC_RELAXED) != number)
    pass_for_process(order, (uint64_t)passing * MILLISECOND);
  if (timeout == UINT32_MAX) return false;
  if (timeout <= passing) return true;
  if (passing > 0) ijon_shorten_call(order, context, passing);
  note_deadline((uint64_t)(timeout - passing) * MILLISECOND);
  return false;
}
