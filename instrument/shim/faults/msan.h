/* Keeps MSan from blaming the program for the shim. The shim is not instrumented, so MSan does not
 * see it initialise anything. Without MSan these do nothing. */
#ifndef IJON_SHIM_FAULTS_MSAN_H
#define IJON_SHIM_FAULTS_MSAN_H

#include <stddef.h>

void __msan_unpoison(const volatile void* memory, size_t size) __attribute__((weak));
void __msan_unpoison_param(size_t count) __attribute__((weak));
void __msan_scoped_disable_interceptor_checks(void) __attribute__((weak));
void __msan_scoped_enable_interceptor_checks(void) __attribute__((weak));

static inline void ijon_mark_initialised(const void* memory, size_t size) {
  if (__msan_unpoison) __msan_unpoison(memory, size);
}

/* Call it just before a function of the program, whose arguments would otherwise inherit the state
 * of those in the program's last call. */
static inline void ijon_mark_arguments_initialised(size_t count) {
  if (__msan_unpoison_param) __msan_unpoison_param(count);
}

/* Between these two, MSan does not check what is passed to libc. They nest. */
static inline void ijon_enter_shim(void) {
  if (__msan_scoped_disable_interceptor_checks) __msan_scoped_disable_interceptor_checks();
}

static inline void ijon_leave_shim(void) {
  if (__msan_scoped_enable_interceptor_checks) __msan_scoped_enable_interceptor_checks();
}

#endif
