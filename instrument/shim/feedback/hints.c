#include "shim/feedback/hints.h"

#include <stddef.h>

#include "shim/base/modules.h"
#include "shim/base/segment.h"
#include "shim/feedback/exports.h"

enum {
  /* A depth's counter goes by its highest bits: four steps for each doubling, from 2 KiB to 128
   * MiB. Shallower stacks come from no recursion worth rewarding. */
  LEAST_DEPTH_BITS = 11,
  STEP_BITS = 2,
  DEPTH_COUNTERS = 64,
  /* Every run scans the counters of the calls, so a small program gets few. */
  LEAST_CALL_COUNTERS = 64,
  MOST_CALL_COUNTERS = 1 << 14,
  EDGES_PER_CALL_COUNTER = 16,
  /* There are twice as many for outcomes as for calls, and at least these. They come last, and
   * ijond knows them as the greatest power of two that fits into the module. */
  LEAST_OUTCOME_COUNTERS = 1024
};

/* clang's code lowers this as it enters a function. */
extern _Thread_local uintptr_t __sancov_lowest_stack __attribute__((tls_model("initial-exec")));

static uint8_t* counters; /* those of the depths, and then those of the calls */
static bool has_harness;  /* otherwise those are not used */
static uint32_t call_mask;
static uint8_t* outcomes;
static uint32_t outcome_mask;

/* The linker puts the program's code, constants and initialised variables between these. */
extern const char __ehdr_start[] __attribute__((weak, visibility("hidden")));
extern const char _edata[] __attribute__((weak));

void ijon_prepare_hints(bool is_harness) {
  if (!ijon_segment) return;
  size_t edges = 0;
  for (uint32_t index = 0; index < ijon_segment->control.module_count; index++) {
    const struct ijon_module* module = &ijon_segment->modules[index];
    /* An earlier process has been here, and modules that were loaded since must not count. */
    if (module->kind == IJON_MODULE_HINTS) break;
    edges += module->edge_count;
  }
  if (edges == 0) return;
  uint32_t calls = LEAST_CALL_COUNTERS;
  while (calls < MOST_CALL_COUNTERS && calls < edges / EDGES_PER_CALL_COUNTER) calls *= 2;
  const uint32_t outcome_count =
      2 * calls < LEAST_OUTCOME_COUNTERS ? LEAST_OUTCOME_COUNTERS : 2 * calls;
  const struct ijon_module* module = ijon_enter_module((uintptr_t)&counters, IJON_MODULE_HINTS,
                                                       DEPTH_COUNTERS + calls + outcome_count);
  counters = &ijon_segment->counters[module->first_edge];
  has_harness = is_harness;
  call_mask = calls - 1;
  outcome_mask = outcome_count - 1;
  outcomes = counters + DEPTH_COUNTERS + calls;
}

static void set_hint(uint8_t* counter) { *counter = counters[IJON_ANY_HINT] = 1; }

void ijon_shim_hit_outcome(uint32_t number) {
  if (outcomes) set_hint(&outcomes[number & outcome_mask]);
}

/* A text in the program's file is a keyword, and its offset there names it. Any other may come from
 * the input, and would make every run new. */
void ijon_shim_hit_match(uintptr_t a, uintptr_t b, uint32_t outcome) {
  const uintptr_t start = (uintptr_t)__ehdr_start;
  const uintptr_t size = (uintptr_t)_edata - start;
  const uintptr_t offset = b - start < size ? b - start : a - start;
  if (start && offset < size)
    ijon_shim_hit_outcome(((uint32_t)offset * 0x9e3779b1U >> 16) + outcome);
}

void ijon_shim_hit_call(const void* place, uintptr_t callee) {
  if (!has_harness) return;
  /* Only an address's offset in its page is the same wherever its module is loaded. */
  const uint32_t pair = (uint32_t)((uintptr_t)place & 0xfff) << 12 | (uint32_t)(callee & 0xfff);
  set_hint(&counters[DEPTH_COUNTERS + (pair * 0x9e3779b1U >> 16 & call_mask)]);
}

void ijon_watch_depth(void) { __sancov_lowest_stack = UINTPTR_MAX; }

void ijon_record_depth(void) {
  const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  if (!has_harness || __sancov_lowest_stack > here - (1U << LEAST_DEPTH_BITS)) return;
  const uint64_t depth = here - __sancov_lowest_stack;
  const int bits = 63 - __builtin_clzll(depth);
  const uint64_t step = depth >> (bits - STEP_BITS) & ((1U << STEP_BITS) - 1);
  const uint64_t index = (uint64_t)(bits - LEAST_DEPTH_BITS) << STEP_BITS | step;
  /* Anything deeper is another stack, such as a coroutine's. */
  if (index < DEPTH_COUNTERS) set_hint(&counters[index]);
}
