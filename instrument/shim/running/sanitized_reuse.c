#include "shim/running/sanitized_reuse.h"

#include <signal.h>
#include <stdlib.h>

#include "shim/faults/sanitizers.h"

void __hwasan_init(void) __attribute__((weak));
void __msan_init(void) __attribute__((weak));
void __tsan_init(void) __attribute__((weak));
void* __asan_get_current_fake_stack(void) __attribute__((weak));
size_t __sanitizer_get_heap_size(void) __attribute__((weak));

/* The allocator has four classes of size for each doubling, and below 256 bytes one for each 16. */
enum { LEAST_CLASS_STEP = 16, CLASS_STEP_DIVISOR = 8, LARGEST_PREPARED_BLOCK = 1 << 17 };

bool ijon_does_sanitizer_allow_reuse(void) {
  return !__hwasan_init && !__msan_init && !__tsan_init;
}

void ijon_warm_up_sanitizer(void) {
  if (__asan_get_current_fake_stack) __asan_get_current_fake_stack();
  if (!__sanitizer_get_heap_size) return;
  for (size_t size = 1; size <= LARGEST_PREPARED_BLOCK;
       size += LEAST_CLASS_STEP + size / CLASS_STEP_DIVISOR) {
    void* volatile block = malloc(size);
    free(block);
  }
}

void ijon_take_stack_from_sanitizer(void) {
  if (ijon_has_sanitizer()) sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}
