#include "shim/supervision/sleeps.h"

#include "shim/supervision/calls.h"
#include "shim/supervision/system.h"

static bool is_holding;

static long hold_sleep(const struct ijon_call* call) {
  (void)call;
  return is_holding ? IJON_HOLD : IJON_PROCEED;
}

/* `select` with no descriptor is a sleep, unless it has no timeout either. */
static long hold_empty_select(const struct ijon_call* call) {
  enum { TIMEOUT = 4 };
  return call->arguments[TIMEOUT] ? hold_sleep(call) : IJON_PROCEED;
}

static long hold_empty_poll(const struct ijon_call* call) {
  enum { TIMEOUT = 2 };
  return (int)call->arguments[TIMEOUT] > 0 ? hold_sleep(call) : IJON_PROCEED;
}

const struct ijon_rule ijon_sleep_rules[] = {
    {SYS_nanosleep, hold_sleep, .condition = IJON_ALWAYS},
    {SYS_clock_nanosleep, hold_sleep, .condition = IJON_ALWAYS},
    {SYS_pselect6, hold_empty_select, .condition = IJON_IF_EQUAL, .argument = 0},
#ifdef SYS_clock_nanosleep_time64
    {SYS_clock_nanosleep_time64, hold_sleep, .condition = IJON_ALWAYS},
#endif
#ifdef SYS_poll
    {SYS_poll, hold_empty_poll, .condition = IJON_IF_EQUAL, .argument = 1},
#endif
    {0}};

void ijon_hold_sleeps(void) { is_holding = true; }

bool ijon_wake_sleepers(void) {
  const bool in_sleep = ijon_release_held_calls(hold_sleep, 0);
  const bool in_select = ijon_release_held_calls(hold_empty_select, 0);
  return ijon_release_held_calls(hold_empty_poll, 0) || in_sleep || in_select;
}
