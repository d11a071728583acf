#include "shim/reuse/signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/time.h>

#ifdef IJON_CAN_REUSE

enum { MASK_BYTES = sizeof(uint64_t) };

static uint64_t bit_of(long number) { return (uint64_t)1 << (number - 1); }

static bool is_handled(const struct ijon_action* action) {
  return action->handler != (uintptr_t)SIG_DFL && action->handler != (uintptr_t)SIG_IGN;
}

/* In a fork there is no signal stack, so a handler that asks for one runs on the ordinary stack,
 * and a stack overflow kills the process. */
static void keep_out_of_our_way(struct ijon_action* action) {
  action->flags &= ~(uintptr_t)SA_ONSTACK;
  action->mask &= ~bit_of(SIGSYS);
}

static bool set_action(long number, const struct ijon_action* action) {
  return IJON_CALL(SYS_rt_sigaction, number, (long)action, 0, MASK_BYTES) == 0;
}

enum ijon_obstacle ijon_save_signals(struct ijon_signals* signals) {
  for (long number = 1; number <= IJON_SIGNAL_COUNT; number++) {
    struct ijon_action* action = &signals->initial[number - 1];
    IJON_CALL(SYS_rt_sigaction, number, 0, (long)action, MASK_BYTES);
    if (!is_handled(action)) continue;
    keep_out_of_our_way(action);
    set_action(number, action);
    if (action->flags & SA_RESETHAND) signals->one_shots |= bit_of(number);
  }
  uint64_t blocked = 0;
  stack_t stack = {0};
  IJON_CALL(SYS_rt_sigprocmask, SIG_BLOCK, 0, (long)&blocked, MASK_BYTES);
  IJON_CALL(SYS_sigaltstack, 0, (long)&stack);
  const bool is_free = signals->initial[SIGSYS - 1].handler == (uintptr_t)SIG_DFL &&
                       !(blocked & bit_of(SIGSYS)) && (stack.ss_flags & SS_DISABLE);
  return is_free ? IJON_OBSTACLE_NONE : IJON_OBSTACLE_SIGNALS;
}

static long change_action(struct ijon_signals* signals, struct ijon_call call) {
  const long number = (int)call.arguments[0];
  struct ijon_action action;
  if (call.arguments[1]) {
    action = *(const struct ijon_action*)call.arguments[1];
    keep_out_of_our_way(&action);
    call.arguments[1] = (long)&action;
  }
  const long result = ijon_make_call(&call);
  if (result == 0 && call.arguments[1]) signals->changed |= bit_of(number);
  return result;
}

/* The kernel takes the mask from the context when the trap returns. */
static long change_mask(const struct ijon_call* call, ucontext_t* context) {
  ijon_mask* mask = ijon_mask_in(&context->uc_sigmask);
  const uint64_t before = *mask;
  if (call->arguments[3] != MASK_BYTES) return -EINVAL;
  if (call->arguments[1]) {
    const uint64_t given = *(const uint64_t*)call->arguments[1] & ~bit_of(SIGSYS);
    switch ((int)call->arguments[0]) {
      case SIG_BLOCK: *mask |= given; break;
      case SIG_UNBLOCK: *mask &= ~given; break;
      case SIG_SETMASK: *mask = given; break;
      default: return -EINVAL;
    }
  }
  if (call->arguments[2]) *(uint64_t*)call->arguments[2] = before;
  return 0;
}

/* ASan asks before each call that does not return. The run has no signal stack of its own. */
static bool answer_about_stack(const struct ijon_call* call, long* result) {
  if (call->arguments[0]) return false;
  if (call->arguments[1]) *(stack_t*)call->arguments[1] = (stack_t){.ss_flags = SS_DISABLE};
  *result = 0;
  return true;
}

bool ijon_make_signal_call(struct ijon_signals* signals, const struct ijon_call* call,
                           ucontext_t* context, long* result) {
  switch (call->number) {
    case SYS_sigaltstack: return answer_about_stack(call, result);
    case SYS_rt_sigprocmask: *result = change_mask(call, context); return true;
    case SYS_rt_sigaction:
      if ((int)call->arguments[0] == SIGSYS) return false;
      *result = change_action(signals, *call);
      return true;
    default:
      signals->has_set_timer = true;
      *result = ijon_make_call(call);
      return true;
  }
}

bool ijon_restore_signals(struct ijon_signals* signals) {
  static const struct itimerval never;
  for (long timer = ITIMER_REAL; signals->has_set_timer && timer <= ITIMER_PROF; timer++)
    IJON_CALL(SYS_setitimer, timer, (long)&never);
  signals->has_set_timer = false;
  for (uint64_t left = signals->changed | signals->one_shots; left; left &= left - 1) {
    const int index = __builtin_ctzll(left);
    if (!set_action(index + 1, &signals->initial[index])) return false;
  }
  signals->changed = 0;
  /* A signal that the run had blocked would strike the next one. */
  uint64_t pending = 0;
  return IJON_CALL(SYS_rt_sigpending, (long)&pending, MASK_BYTES) == 0 && !pending;
}

#endif
