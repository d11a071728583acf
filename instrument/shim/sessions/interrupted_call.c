#include "shim/sessions/interrupted_call.h"

#include <errno.h>
#include <linux/futex.h>
#include <time.h>

#include "shim/base/nanoseconds.h"
#include "shim/base/registers.h"
#include "shim/sessions/system.h"

/* ORIGINAL_RESULT is what the result's register held before the call. */
#ifdef __aarch64__
#define ORIGINAL_RESULT(order) (uintptr_t)(order)->si_value.sival_ptr
#else
#define ORIGINAL_RESULT(order) (order)->si_errno
#endif

#ifdef IJON_REGISTER

enum { MILLISECOND = 1000000 };

static bool was_interrupted(const siginfo_t* order, const ucontext_t* context) {
  return order->si_errno >= 0 && (long)IJON_REGISTER(context, IJON_RETURNED) == -EINTR &&
         order->si_pid == ijon_call_site((uintptr_t)IJON_STACK_POINTER(context),
                                         (uintptr_t)IJON_INSTRUCTION(context));
}

/* Null unless the call keeps its time left in memory. */
static struct timespec* time_left_of(const siginfo_t* order, const ucontext_t* context) {
  if (order->si_errno == SYS_ppoll) return (struct timespec*)IJON_REGISTER(context, IJON_THIRD);
  return order->si_errno == SYS_pselect6 ? (struct timespec*)IJON_REGISTER(context, IJON_FIFTH)
                                         : NULL;
}

/* The register that points to a length of time that the kernel leaves as it is, or -1. */
static int length_register_of(const siginfo_t* order, const ucontext_t* context) {
  if (order->si_errno == SYS_rt_sigtimedwait) return IJON_THIRD;
  const bool is_relative = order->si_errno == SYS_futex &&
                           (IJON_REGISTER(context, IJON_SECOND) & FUTEX_CMD_MASK) == FUTEX_WAIT;
  return is_relative ? IJON_FOURTH : -1;
}

/* Null if the call has no such register, or waits for ever. */
static const struct timespec* fixed_length_of(const siginfo_t* order, const ucontext_t* context) {
  const int index = length_register_of(order, context);
  return index < 0 ? NULL : (const struct timespec*)IJON_REGISTER(context, index);
}

static int64_t nanoseconds_of(const struct timespec* time) {
  return (int64_t)ijon_nanoseconds_of(*time);
}

/* It rounds up, so that no wait ends early. */
static int64_t in_milliseconds(int64_t nanoseconds) {
  return nanoseconds > 0 ? (nanoseconds + MILLISECOND - 1) / MILLISECOND : 0;
}

/* Condition variables and semaphores wait so, until a deadline on the real clock. */
static int64_t timeout_of_futex(const ucontext_t* context) {
  const int operation = (int)IJON_REGISTER(context, IJON_SECOND);
  const struct timespec* deadline = (const struct timespec*)IJON_REGISTER(context, IJON_FOURTH);
  if (!deadline || (operation & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET) return -1;
  struct timespec now = {0};
  IJON_SYSTEM(clock_gettime, operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC,
              &now);
  return in_milliseconds(nanoseconds_of(deadline) - nanoseconds_of(&now));
}

/* The register that holds the call's timeout in milliseconds, or -1. */
static int timeout_register_of(const siginfo_t* order) {
  switch (order->si_errno) {
#ifdef SYS_poll
    case SYS_poll: return IJON_THIRD;
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait: return IJON_FOURTH;
    default: return -1;
  }
}

static int64_t timeout_of(const siginfo_t* order, const ucontext_t* context) {
  const struct timespec* left = time_left_of(order, context);
  if (!left) left = fixed_length_of(order, context);
  if (left) return in_milliseconds(nanoseconds_of(left));
  if (order->si_errno == SYS_futex) return timeout_of_futex(context);
  const int index = timeout_register_of(order);
  return index < 0 ? -1 : (int)IJON_REGISTER(context, index);
}

/* A futex's deadline is the shim's own translation of the program's, and so may be changed. A
 * fixed length is the program's, so the call gets a copy. */
void ijon_shorten_call(const siginfo_t* order, ucontext_t* context, uint32_t milliseconds) {
  static _Thread_local struct timespec copy __attribute__((tls_model("initial-exec")));
  const struct timespec* const length = fixed_length_of(order, context);
  if (length) {
    copy = ijon_timespec_of(ijon_nanoseconds_of(*length) - (uint64_t)milliseconds * MILLISECOND);
    IJON_REGISTER(context, length_register_of(order, context)) = (intptr_t)&copy;
    return;
  }
  struct timespec* const time = order->si_errno == SYS_futex
                                    ? (struct timespec*)IJON_REGISTER(context, IJON_FOURTH)
                                    : time_left_of(order, context);
  if (!time) {
    IJON_REGISTER(context, timeout_register_of(order)) -= milliseconds;
    return;
  }
  *time = ijon_timespec_of(ijon_nanoseconds_of(*time) - (uint64_t)milliseconds * MILLISECOND);
}

uint32_t ijon_note_timeout(const siginfo_t* order, const ucontext_t* context) {
  const int64_t timeout = was_interrupted(order, context) ? timeout_of(order, context) : -1;
  if (timeout < 0 || timeout > INT32_MAX) return UINT32_MAX;
  uint32_t* shortest = &ijon_server()->shortest_timeout;
  if (timeout < *shortest) *shortest = (uint32_t)timeout;
  return (uint32_t)timeout;
}

static int result_of_timeout(const siginfo_t* order) {
  if (order->si_errno == SYS_futex) return -ETIMEDOUT;
  return order->si_errno == SYS_rt_sigtimedwait ? -EAGAIN : 0;
}

void ijon_resume_call(const siginfo_t* order, ucontext_t* context, bool has_timed_out) {
  if (!was_interrupted(order, context)) return;
  struct timespec* left = time_left_of(order, context);
  if (has_timed_out && !left) {
    IJON_REGISTER(context, IJON_RETURNED) = result_of_timeout(order);
    return;
  }
  if (has_timed_out) *left = (struct timespec){0};
  IJON_REGISTER(context, IJON_RETURNED) = ORIGINAL_RESULT(order);
  IJON_INSTRUCTION(context) -= IJON_CALL_BYTES;
}

#else

uint32_t ijon_note_timeout(const siginfo_t* order, const ucontext_t* context) {
  return (void)order, (void)context, UINT32_MAX;
}

void ijon_shorten_call(const siginfo_t* order, ucontext_t* context, uint32_t milliseconds) {
  (void)order, (void)context, (void)milliseconds;
}

void ijon_resume_call(const siginfo_t* order, ucontext_t* context, bool has_timed_out) {
  (void)order, (void)context, (void)has_timed_out;
}

#endif
