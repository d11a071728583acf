#include "shim/sessions/freezer.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol/session.h"
#include "shim/base/process.h"
#include "shim/base/registers.h"
#include "shim/base/visibility.h"
#include "shim/delivery/memory.h"
#include "shim/faults/error_stream.h"
#include "shim/faults/leaks.h"
#include "shim/faults/report.h"
#include "shim/faults/sanitizers.h"
#include "shim/faults/signals.h"
#include "shim/faults/watch.h"
#include "shim/feedback/comparisons.h"
#include "shim/feedback/patches.h"
#include "shim/feedback/prefix.h"
#include "shim/probes/units.h"
#include "shim/running/reused_process.h"
#include "shim/sessions/interrupted_call.h"
#include "shim/sessions/passing_time.h"
#include "shim/sessions/repair.h"
#include "shim/sessions/system.h"
#include "shim/sessions/threads.h"
#include "shim/world/choices.h"
#include "shim/world/clock.h"

enum { MESSAGE_BYTES = 64, STATUS_BITS = 0xff };

IJON_OPTIONAL void __lsan_disable(void);
IJON_OPTIONAL void __lsan_enable(void);

static pid_t supervisor;
static pid_t copy; /* its children inherit this, and may exit */
static _Thread_local bool hides_allocations __attribute__((tls_model("initial-exec")));

/* A failure means that the supervisor is gone. */
static long report(enum ijon_report what, uintptr_t value) {
  const long answer = IJON_SYSTEM(getpriority, IJON_REPORT_MARK, what, value);
  if (answer < 0) IJON_SYSTEM(exit_group, 1);
  return answer;
}

/* libc's `fork` would take the parked threads' stacks for its own use. */
static pid_t fork_plainly(long flags) {
  const pid_t child = (pid_t)IJON_SYSTEM(clone, flags, 0L, 0L, 0L, 0L);
  if (child < 0) report(IJON_REPORT_FAILURE, (uintptr_t)errno);
  return child;
}

/* Returns in a new child of the supervisor, which adopts orphans. This process stays as it is. */
static void move_into_template(void) {
  const bool is_its_child = getppid() == supervisor;
  if (fork_plainly(is_its_child ? CLONE_PARENT : 0) != 0) ijon_sleep_for_good();
  if (is_its_child) return;
  const pid_t middle = (pid_t)IJON_SYSTEM(getpid, 0);
  if (fork_plainly(SIGCHLD) != 0) IJON_SYSTEM(exit_group, 0);
  while (getppid() == middle) IJON_SYSTEM(sched_yield, 0);
}

/* The supervisor sees every exit by itself, but not its stack. */
static void ijon_check_exit(int status, void* unused) {
  (void)unused;
  if (copy != getpid() || ijon_is_ignored(IJON_CAUSE_EXIT) ||
      !ijon_is_exit_a_fault(ijon_server(), status & STATUS_BITS))
    return;
  char text[MESSAGE_BYTES];
  snprintf(text, sizeof text, "the server called exit(%d)", status);
  if (!ijon_blame_handled_signal()) ijon_fail(IJON_CAUSE_EXIT, text);
}

static void finish_start(void) {
  /* A server that goes into the background closes the stderr on which a sanitizer reports. */
  ijon_restore_error_stream();
  on_exit(ijon_check_exit, NULL);
  if (hides_allocations) __lsan_enable();
}

/* A copy that is made only to renew the template, or to be reused later, is in no run. */
static void load_choices(void) {
  const struct ijon_control* control = &ijon_segment->control;
  if (control->phase != IJON_PHASE_RUNNING) return;
  size_t size;
  const uint8_t* input = ijon_current_input(&size);
  ijon_load_choices(input + size, ijon_segment->inputs[control->done].size - size);
}

/* Returns in each copy, or at once if this run's feedback is too much to carry into copies. */
static void make_template(bool is_snapshot, ucontext_t* context) {
  if (is_snapshot && !ijon_save_prefix_feedback()) return;
  ijon_server()->has_own_clocks = ijon_has_own_clocks();
  ijon_server()->has_fixed_clock = ijon_has_fixed_clock();
  report(IJON_REPORT_FREEZING, 0);
  if (!copy) finish_start();
  ijon_take_repairs();
  ijon_note_forking_thread();
  move_into_template();
  bool is_reused = false;
  do {
    is_reused = report(IJON_REPORT_TEMPLATE, 0) == IJON_ANSWER_REUSE;
    ijon_follow_to_cpu();
    /* All templates share one list of patches, which the one that applies them empties. And a
     * snapshot's probes are in the middle of a run. */
    if (is_snapshot) continue;
    ijon_apply_patches();
    ijon_prepare_probes();
  } while (fork_plainly(CLONE_PARENT) != 0);

  copy = getpid();
  /* A signal that the server sends to its group then reaches only this run. */
  IJON_SYSTEM(setpgid, 0, 0);
  if (is_reused) {
    /* It has one thread. The kernel takes the signal stack from the context when we return. */
    ijon_revive_threads();
    report(IJON_REPORT_COPY, 0);
    if (ijon_has_sanitizer()) ijon_abandon_run(IJON_OBSTACLE_SANITIZER);
    ijon_become_reused_server(&context->uc_stack);
    report(IJON_REPORT_TEMPLATE, 0);
  }
  report(IJON_REPORT_COPY, is_snapshot ? ijon_restore_prefix_feedback() : 0);
  load_choices();
  ijon_repair_descriptors();
  if (!is_reused && !ijon_revive_threads()) report(IJON_REPORT_FAILURE, (uintptr_t)errno);
  ijon_repair_timers();
}

static _Noreturn void ijon_report_deadlock(const ucontext_t* context) {
  if (ijon_claim_fault(IJON_CAUSE_DEADLOCK, 0)) {
    ijon_sign_fault((uintptr_t)IJON_INSTRUCTION(context));
    ijon_write_stack((uintptr_t)IJON_INSTRUCTION(context), IJON_MOST_FRAMES);
  }
  ijon_sleep_for_good();
}

static void ijon_obey(int number, siginfo_t* order, void* context) {
  const int saved_errno = errno;
  (void)number;
  const uint32_t timeout = ijon_note_timeout(order, context);
  bool has_timed_out = false;
  switch ((enum ijon_thread_order)order->si_uid) {
    case IJON_THREAD_PARK: ijon_park_thread(); break;
    case IJON_THREAD_FORK_BASE: make_template(false, context); break;
    case IJON_THREAD_FORK_SNAPSHOT: make_template(true, context); break;
    case IJON_THREAD_PASS_TIME:
      has_timed_out = ijon_pass_ordered_time(order, context, timeout);
      break;
    case IJON_THREAD_REWIND: ijon_rewind_server(); break;
    case IJON_THREAD_SHOW_STACK: ijon_show_stack_to_leak_checker(); ijon_sleep_for_good();
    case IJON_THREAD_CHECK_LEAKS:
      if (ijon_find_leaks()) ijon_claim_fault(IJON_CAUSE_LEAK, 0);
      ijon_sleep_for_good();
    case IJON_THREAD_REPORT_DEADLOCK: ijon_report_deadlock(context);
  }
  ijon_resume_call(order, context, has_timed_out || timeout <= ijon_server()->elapsed);
  errno = saved_errno;
}

/* libc refuses to set a handler for this signal, so the kernel is asked directly. It needs libc's
 * code for returning from a handler, which any action that libc has set will name. */
static void handle_orders(void) {
  struct {
    void (*handler)(int, siginfo_t*, void*);
    unsigned long flags;
    void (*restorer)(void);
    uint32_t mask[2];
  } action;
  sigaction(SIGURG, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_SIGINFO}, NULL);
  IJON_SYSTEM(rt_sigaction, SIGURG, NULL, &action, sizeof action.mask);
  action.handler = ijon_obey;
  action.flags |= SA_SIGINFO | SA_RESTART;
  /* A reused process needs SIGSYS. */
  action.mask[0] = ~(1U << (SIGSYS - 1));
  action.mask[1] = UINT32_MAX;
  IJON_SYSTEM(rt_sigaction, IJON_ORDER_SIGNAL, &action, NULL, sizeof action.mask);
}

void ijon_join_supervisor(void) {
  const struct ijon_control* control = &ijon_segment->control;
  if (!(control->traits & IJON_TRAIT_SERVER)) return;
  ijon_count_hits_by_message(&ijon_server()->message_number);
  if (control->answer != 0) return;
  supervisor = control->server;
  ijon_server()->word_bytes = sizeof(void*);
  ijon_announce_fault_traits();
  ijon_prepare_patches();
  handle_orders();
  /* What the start leaks is no client's doing. */
  hides_allocations = __lsan_disable != NULL;
  if (hides_allocations) __lsan_disable();
}
