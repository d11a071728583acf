/* What AFL++'s coverage and leak macros ask of the shim. hooks.c has the functions that the macros
 * call, and entry/afl_macros.c does the work. */
#ifndef IJON_SHIM_FEEDBACK_AFL_MACROS_H
#define IJON_SHIM_FEEDBACK_AFL_MACROS_H

#include <stdint.h>

#include "shim/base/visibility.h"

enum ijon_afl_action {
  IJON_AFL_COVERAGE_ON,
  IJON_AFL_COVERAGE_OFF,
  IJON_AFL_COVERAGE_DISCARD,
  IJON_AFL_COVERAGE_SKIP,
  IJON_AFL_LEAK_CHECK,
  IJON_AFL_LEAKS_OFF,
  IJON_AFL_LEAKS_ON
};

IJON_EXPORT void ijon_shim_afl_act(enum ijon_afl_action action);

/* Counts `value` hits of an edge that belongs to the call that returns to `place`. */
IJON_EXPORT void ijon_shim_afl_interesting(uint8_t value, const void* place);

#endif
