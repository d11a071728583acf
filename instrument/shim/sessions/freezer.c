#include "shim/sessions/freezer.h"

#include <errno.h>
#include <sched.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "shim/base/process.h"
#include "shim/faults/watch.h"
#include "shim/feedback/patches.h"
#include "shim/feedback/prefix.h"
#include "shim/probes/units.h"
#include "shim/sessions/descriptors.h"
#include "shim/sessions/threads.h"
#include "shim/supervision/rule.h"
#include "shim/supervision/system.h"

static pid_t supervisor_id;
static struct ijon_repairs repairs;

/* A failure means that the supervisor is gone. */
static void report(enum ijon_report what, uintptr_t value) {
  if (IJON_SYSTEM(getpriority, IJON_OWN_CALL, what, value) < 0) IJON_SYSTEM(exit_group, 1);
}

/* libc's `fork` would take the parked threads' stacks for its own use. */
static pid_t fork_plainly(long flags) {
  const pid_t child = (pid_t)IJON_SYSTEM(clone, flags | CLONE_DETACHED, 0L, 0L, 0L, 0L);
  if (child < 0) report(IJON_REPORT_FAILURE, (uintptr_t)errno);
  return child;
}

/* Returns in a new child of the supervisor, which adopts orphans. This process stays as it is. */
static void move_into_template(void) {
  const bool is_its_child = getppid() == supervisor_id;
  const pid_t child = fork_plainly(is_its_child ? CLONE_PARENT : 0);
  if (child != 0) {
    for (;;) IJON_SYSTEM(ppoll, NULL, 0L, NULL, NULL, 0L);
  }
  if (is_its_child) return;
  const pid_t middle = getpid();
  if (fork_plainly(SIGCHLD) != 0) IJON_SYSTEM(exit_group, 0);
  while (getppid() == middle) syscall(SYS_sched_yield);
}

/* Only the base does this. All templates share one list of patches, which the one that applies them
 * empties, and a snapshot's probes are in the middle of a run. */
static void prepare_run(void) {
  ijon_apply_patches();
  ijon_prepare_probes();
}

/* Returns in each copy, or at once if this run's feedback is too much to carry into copies. */
static void make_template(bool is_snapshot) {
  if (is_snapshot && !ijon_save_prefix_feedback()) return;
  report(IJON_REPORT_FREEZING, (uintptr_t)&repairs);
  ijon_spare_full_queues(&repairs);
  /* The program has set its own handlers by now. */
  static bool is_watched;
  if (!is_watched) ijon_watch_faults();
  is_watched = true;
  ijon_note_forking_thread();
  move_into_template();
  do {
    report(IJON_REPORT_TEMPLATE, 0);
    ijon_follow_to_cpu();
    if (!is_snapshot) prepare_run();
  } while (fork_plainly(CLONE_PARENT) != 0);
  report(IJON_REPORT_COPY, is_snapshot ? ijon_restore_prefix_feedback() : 0);
  ijon_repair_descriptors(&repairs);
  if (!ijon_revive_threads()) report(IJON_REPORT_FAILURE, (uintptr_t)errno);
}

#if defined(__x86_64__)
#define RESULT(machine) (machine)->gregs[REG_RAX]
#define STACK(machine) (machine)->gregs[REG_RSP]
#define INSTRUCTION(machine) (machine)->gregs[REG_RIP]
#define BEFORE_CALL(signal) (signal)->si_errno
enum { CALL_INSTRUCTION_BYTES = 2 };
#elif defined(__i386__)
#define RESULT(machine) (machine)->gregs[REG_EAX]
#define STACK(machine) (machine)->gregs[REG_ESP]
#define INSTRUCTION(machine) (machine)->gregs[REG_EIP]
#define BEFORE_CALL(signal) (signal)->si_errno
enum { CALL_INSTRUCTION_BYTES = 2 };
#elif defined(__aarch64__)
#define RESULT(machine) (machine)->regs[0]
#define STACK(machine) (machine)->sp
#define INSTRUCTION(machine) (machine)->pc
#define BEFORE_CALL(signal) (uintptr_t)(signal)->si_value.sival_ptr
enum { CALL_INSTRUCTION_BYTES = 4 };
#endif

/* The kernel never restarts `poll` and its kin after a handler, and many a server takes their EINTR
 * for a fatal error. So the thread is set back to make the call again. */
static void repeat_interrupted_call(const siginfo_t* signal, mcontext_t* machine) {
#ifdef RESULT
  if (signal->si_errno < 0 || (long)RESULT(machine) != -EINTR ||
      signal->si_pid != ijon_place_mark((uintptr_t)STACK(machine), (uintptr_t)INSTRUCTION(machine)))
    return;
  RESULT(machine) = BEFORE_CALL(signal);
  INSTRUCTION(machine) -= CALL_INSTRUCTION_BYTES;
#else
  (void)signal, (void)machine;
#endif
}

static void freeze(int number, siginfo_t* signal, void* context) {
  const int saved_errno = errno;
  (void)number;
  repeat_interrupted_call(signal, &((ucontext_t*)context)->uc_mcontext);
  if (signal->si_uid == IJON_ROLE_PARK)
    ijon_park_thread();
  else
    make_template(signal->si_uid == IJON_ROLE_FORK_SNAPSHOT);
  errno = saved_errno;
}

void ijon_prepare_freezer(pid_t supervisor) {
  supervisor_id = supervisor;
  ijon_prepare_patches();
  /* libc refuses to set a handler for this signal, so the kernel is asked directly. It needs libc's
   * code for returning from a handler, which any action that libc has set will name. */
  struct {
    void (*handler)(int, siginfo_t*, void*);
    unsigned long flags;
    void (*restorer)(void);
    uint32_t mask[2];
  } action;
  sigaction(SIGURG, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_SIGINFO}, NULL);
  IJON_SYSTEM(rt_sigaction, SIGURG, NULL, &action, sizeof action.mask);
  action.handler = freeze;
  action.flags |= SA_SIGINFO | SA_RESTART;
  action.mask[0] = action.mask[1] = UINT32_MAX;
  IJON_SYSTEM(rt_sigaction, IJON_FREEZE_SIGNAL, &action, NULL, sizeof action.mask);
}
