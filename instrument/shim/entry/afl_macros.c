#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_touch. */

#include "shim/feedback/afl_macros.h"

#include <stdlib.h>
#include <string.h>

#include "shim/base/modules.h"
#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/faults/leaks.h"
#include "shim/feedback/counters.h"
#include "shim/feedback/state.h"

/* __AFL_COVERAGE_START_OFF() defines this. */
extern int __afl_selective_coverage_start_off __attribute__((weak));

void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));

/* The same switch as IJON_DISABLE and IJON_ENABLE. */
static void switch_coverage(bool is_on) {
  struct ijon_log* log = &ijon_segment->log;
  if (log->disabled == !is_on) return;
  if (!log->per_thread) ijon_shim_fold_counters();
  log->disabled = !is_on;
}

static void discard_coverage(void) {
  struct ijon_log* log = &ijon_segment->log;
  ijon_clear_counters();
  log->serial += log->used;
  log->used = 0;
}

/* As under AFL++, a program that would take no further input ends here. */
static void skip_input(void) {
  if (ijon_segment) {
    discard_coverage();
    switch_coverage(false);
    ijon_segment->control.run_flags |= IJON_RESULT_REJECTED;
  }
  if (!ijon_is_persistent) exit(0);
}

void ijon_shim_afl_act(enum ijon_afl_action action) {
  switch (action) {
    case IJON_AFL_COVERAGE_ON:
    case IJON_AFL_COVERAGE_OFF:
      if (ijon_segment) switch_coverage(action == IJON_AFL_COVERAGE_ON);
      break;
    case IJON_AFL_COVERAGE_DISCARD:
      if (ijon_segment) discard_coverage();
      break;
    case IJON_AFL_COVERAGE_SKIP: skip_input(); break;
    case IJON_AFL_LEAK_CHECK: ijon_check_leaks_now(); break;
    case IJON_AFL_LEAKS_OFF:
      if (__lsan_disable) __lsan_disable();
      break;
    case IJON_AFL_LEAKS_ON:
      if (__lsan_enable) __lsan_enable();
      break;
  }
}

void ijon_shim_afl_interesting(uint8_t value, const void* place) {
  struct ijon_code code;
  if (!ijon_segment || ijon_segment->log.disabled || value == 0 ||
      !ijon_find_code((uintptr_t)place, &code))
    return;
  struct ijon_log* log = &ijon_segment->log;
  const uint64_t identity =
      ijon_hash_bytes((uintptr_t)place - code.base, code.name, strlen(code.name));
  /* No edge has the number 0, so no report takes this for a place in the code. */
  struct ijon_record* record =
      ijon_touch(log, ijon_site_of_state(&log->state), ijon_edge_key(identity, log->state.salt), 0);
  if (record) record->count = value;
}

/* Priority 101 puts this before the program's constructors, and so before the fork server notes
 * the state in which each run begins. */
__attribute__((constructor(101))) static void start_off_if_asked(void) {
  if (ijon_segment && &__afl_selective_coverage_start_off) switch_coverage(false);
}
