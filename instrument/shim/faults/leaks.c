#include "shim/faults/leaks.h"

#include <stddef.h>
#include <stdio.h>

#include "shim/base/segment.h"
#include "shim/faults/error_stream.h"
#include "shim/faults/report.h"

/* Bytes of dead stack that are cleared before a check. It is more than the check itself uses. */
enum { CLEARED_STACK_BYTES = 1 << 15, MESSAGE_BYTES = 128 };

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, size_t),
                                              void (*)(const volatile void*)) __attribute__((weak));
int __lsan_do_recoverable_leak_check(void) __attribute__((weak));

/* Threads may lose a count to each other. That costs one needless check at worst, or puts the check
 * off until the same leak happens again, and an atomic addition would slow every allocation. */
static void ijon_count_allocation(const volatile void* block, size_t size) {
  (void)block;
  ijon_faults->surplus++;
  const uint64_t limit = ijon_faults->malloc_limit;
  if (__builtin_expect(size < limit || limit == 0, 1)) return;
  char text[MESSAGE_BYTES];
  snprintf(text, sizeof text, "out of memory: one allocation of %zu bytes is past the limit", size);
  ijon_fail(IJON_CAUSE_MEMORY, text);
}

static void count_free(const volatile void* block) {
  (void)block;
  ijon_faults->surplus--;
}

void ijon_watch_heap(void) {
  if (__sanitizer_install_malloc_and_free_hooks)
    __sanitizer_install_malloc_and_free_hooks(ijon_count_allocation, count_free);
}

bool ijon_has_leak_checker(void) { return __lsan_do_recoverable_leak_check; }

__attribute__((noinline)) void ijon_clear_dead_stack(void) {
  volatile uintptr_t words[CLEARED_STACK_BYTES / sizeof(uintptr_t)];
  for (size_t index = 0; index < sizeof words / sizeof *words; index++) words[index] = 0;
}

bool ijon_find_leaks(void) {
  if (!ijon_has_leak_checker()) return false;
  ijon_restore_error_stream();
  ijon_clear_dead_stack();
  return __lsan_do_recoverable_leak_check() != 0;
}

void ijon_check_leaks_now(void) {
  if (ijon_segment && !(ijon_faults && ijon_faults->is_thorough)) return;
  if (ijon_find_leaks()) ijon_fail(IJON_CAUSE_LEAK, "the program leaks memory");
}
