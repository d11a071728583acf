#include "shim/sessions/interrupted_call.h"

#include <errno.h>
#include <time.h>

#include "shim/sessions/system.h"

/* ORIGINAL_RESULT is what the result's register held before the call. */
#if defined(__x86_64__)
#define REGISTER(context, index) (context)->uc_mcontext.gregs[index]
#define STACK(context) REGISTER(context, REG_RSP)
#define INSTRUCTION(context) REGISTER(context, REG_RIP)
#define ORIGINAL_RESULT(order) (order)->si_errno
enum { RESULT = REG_RAX, THIRD = REG_RDX, FOURTH = REG_R10, FIFTH = REG_R8, CALL_BYTES = 2 };
#elif defined(__i386__)
#define REGISTER(context, index) (context)->uc_mcontext.gregs[index]
#define STACK(context) REGISTER(context, REG_ESP)
#define INSTRUCTION(context) REGISTER(context, REG_EIP)
#define ORIGINAL_RESULT(order) (order)->si_errno
enum { RESULT = REG_EAX, THIRD = REG_EDX, FOURTH = REG_ESI, FIFTH = REG_EDI, CALL_BYTES = 2 };
#elif defined(__aarch64__)
#define REGISTER(context, index) (context)->uc_mcontext.regs[index]
#define STACK(context) (context)->uc_mcontext.sp
#define INSTRUCTION(context) (context)->uc_mcontext.pc
#define ORIGINAL_RESULT(order) (uintptr_t)(order)->si_value.sival_ptr
enum { RESULT = 0, THIRD = 2, FOURTH = 3, FIFTH = 4, CALL_BYTES = 4 };
#endif

#ifdef REGISTER

enum { MILLISECONDS = 1000, NANOSECONDS_PER_MILLISECOND = 1000000 };

uintptr_t ijon_instruction_of(const ucontext_t* context) { return (uintptr_t)INSTRUCTION(context); }

static bool was_interrupted(const siginfo_t* order, const ucontext_t* context) {
  return order->si_errno >= 0 && (long)REGISTER(context, RESULT) == -EINTR &&
         order->si_pid == ijon_call_site((uintptr_t)STACK(context), ijon_instruction_of(context));
}

/* Null unless the call keeps its time left in memory. */
static struct timespec* time_left_of(const siginfo_t* order, const ucontext_t* context) {
  if (order->si_errno == SYS_ppoll) return (struct timespec*)REGISTER(context, THIRD);
  return order->si_errno == SYS_pselect6 ? (struct timespec*)REGISTER(context, FIFTH) : NULL;
}

static int64_t timeout_of(const siginfo_t* order, const ucontext_t* context) {
  const struct timespec* left = time_left_of(order, context);
  if (left)
    return (int64_t)left->tv_sec * MILLISECONDS + left->tv_nsec / NANOSECONDS_PER_MILLISECOND;
  switch (order->si_errno) {
#ifdef SYS_poll
    case SYS_poll: return (int)REGISTER(context, THIRD);
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait: return (int)REGISTER(context, FOURTH);
    default: return -1;
  }
}

uint32_t ijon_note_timeout(const siginfo_t* order, const ucontext_t* context) {
  const int64_t timeout = was_interrupted(order, context) ? timeout_of(order, context) : -1;
  if (timeout < 0 || timeout > INT32_MAX) return UINT32_MAX;
  uint32_t* shortest = &ijon_server()->shortest_timeout;
  if (timeout < *shortest) *shortest = (uint32_t)timeout;
  return (uint32_t)timeout;
}

void ijon_resume_call(const siginfo_t* order, ucontext_t* context, bool has_timed_out) {
  if (!was_interrupted(order, context)) return;
  struct timespec* left = time_left_of(order, context);
  if (has_timed_out && !left) {
    REGISTER(context, RESULT) = 0;
    return;
  }
  if (has_timed_out) *left = (struct timespec){0};
  REGISTER(context, RESULT) = ORIGINAL_RESULT(order);
  INSTRUCTION(context) -= CALL_BYTES;
}

#else

uintptr_t ijon_instruction_of(const ucontext_t* context) { return (void)context, 0; }

uint32_t ijon_note_timeout(const siginfo_t* order, const ucontext_t* context) {
  return (void)order, (void)context, UINT32_MAX;
}

void ijon_resume_call(const siginfo_t* order, ucontext_t* context, bool has_timed_out) {
  (void)order, (void)context, (void)has_timed_out;
}

#endif
