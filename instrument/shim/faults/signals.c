#include "shim/faults/signals.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#include "shim/base/guarded.h"
#include "shim/base/modules.h"
#include "shim/base/registers.h"
#include "shim/base/segment.h"
#include "shim/base/stand_ins.h"
#include "shim/faults/children.h"
#include "shim/faults/report.h"

enum {
  /* The handler has a stack of its own, so that it can record a stack overflow too. */
  HANDLER_STACK_BYTES = 1 << 20,
  /* A bad access that is this near to the stack pointer is a stack overflow. */
  STACK_REACH = 1 << 14,
  /* The frames of one sample of a hang. All the samples must fit ijon_segment.stack. */
  SAMPLED_FRAMES = 16,
  /* A hang is a signal's fault if this many samples in a row find it at that signal. */
  SAMPLES_TO_BE_STUCK = 3
};

/* A bit for each signal by which a fault ends a process. */
enum {
  FATAL_SIGNALS =
      1 << SIGSEGV | 1 << SIGBUS | 1 << SIGILL | 1 << SIGFPE | 1 << SIGABRT | 1 << SIGTRAP,
  END_OF_FATAL_SIGNALS = 16
};

IJON_OPTIONAL int __asan_report_present(void);

static bool is_watching;
static bool has_own_stack;
/* The signal stack from before the program's constructors, which only a sanitizer can have set. */
static void* sanitizer_stack;
static uintptr_t read_only_start, read_only_size;

/* What the program, or a sanitizer, believes that each of them does. */
static struct sigaction chosen[END_OF_FATAL_SIGNALS];

/* The first signal whose handler this thread has entered and not returned from. */
static _Thread_local struct handling {
  int number;
  const ucontext_t* context;
  const volatile uintptr_t* mark; /* in our handler's frame; it holds its own address, inverted */
  uintptr_t stack_start;          /* of the signal stack, if that frame is on it */
} handling __attribute__((tls_model("initial-exec")));

/* The latest signal that went to a handler of the program's, in any thread. */
static struct {
  pid_t thread;
  uintptr_t instruction, address;
  bool has_returned; /* from that handler */
  bool has_recurred; /* since the last sample */
  int samples;       /* that found the program at it, in a row */
} latest;

/* libc's second name for sigaction. That for signal is ssignal. */
int libc_sigaction(int number, const struct sigaction* action,
                   struct sigaction* old) __asm__("__sigaction");

static sighandler_t plain_sysv_signal(int number, sighandler_t handler);
static void plain_exit(int status) { _exit(status); }

IJON_STAND_IN(sigaction, 14, libc_sigaction);
IJON_STAND_IN(signal, 11, ssignal);
IJON_STAND_IN(__sysv_signal, 18, plain_sysv_signal);
IJON_STAND_IN(_exit, 10, plain_exit);
IJON_STAND_IN(_Exit, 10, plain_exit);

#if defined(__aarch64__)
#define RETURN_ADDRESS(context) IJON_REGISTER(context, 30)
#elif defined(IJON_REGISTER)
#define RETURN_ADDRESS(context) *(const uintptr_t*)IJON_STACK_POINTER(context)
#else
#define RETURN_ADDRESS(context) 0
#endif

static void note_where(const ucontext_t* context) {
  const uintptr_t instruction = (uintptr_t)IJON_INSTRUCTION(context);
  struct ijon_code code;
  if (ijon_find_code(instruction, &code)) {
    ijon_sign_fault(instruction);
    ijon_write_stack(instruction, IJON_MOST_FRAMES);
    return;
  }
  /* A call through a wild pointer is one fault, wherever it lands. It is known by its caller. */
  const uintptr_t caller = (uintptr_t)RETURN_ADDRESS(context);
  if (ijon_find_code(caller, &code)) ijon_note_place(caller - 1);
}

/* A parent may end its child with any signal, and that is no fault of the child's. */
static bool is_own_doing(const siginfo_t* information) {
  return information->si_code > 0 || information->si_pid == getpid();
}

/* No call tells of a handler that has jumped away. But its frame then lies below the present one,
 * or on another stack, or has been written over. */
static bool lies_in_handler(uintptr_t frame) {
  const uintptr_t mark = (uintptr_t)handling.mark;
  return frame < mark && frame >= handling.stack_start && *handling.mark == ~mark;
}

static bool is_in_handler(void) { return lies_in_handler((uintptr_t)__builtin_frame_address(0)); }

bool ijon_blame_handled_signal(void) {
  if (!is_in_handler()) return false;
  if (ijon_claim_fault(IJON_CAUSE_SIGNAL, handling.number)) note_where(handling.context);
  return true;
}

static void die_of(int number, bool is_fault, const ucontext_t* context) {
  next_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  ijon_set_status_watched(false);
  if (is_fault && ijon_faults->cause != IJON_CAUSE_NONE) {
    /* A sanitizer aborts after its report, which the program may have kept from ijond. */
    ijon_write_stack((uintptr_t)IJON_INSTRUCTION(context), IJON_MOST_FRAMES);
  } else if (is_fault && !ijon_blame_handled_signal() &&
             ijon_claim_fault(IJON_CAUSE_SIGNAL, number)) {
    note_where(context);
  }
  raise(number);
}

/* Without our signal stack, the program's handler could not have run. */
static bool is_beyond_handler(int number, const siginfo_t* information, const ucontext_t* context) {
  const uintptr_t distance =
      (uintptr_t)information->si_addr - (uintptr_t)IJON_STACK_POINTER(context);
  return has_own_stack && number == SIGSEGV && !(chosen[number].sa_flags & SA_ONSTACK) &&
         distance + STACK_REACH < 2 * STACK_REACH;
}

/* The signal's stack takes the place of the samples. */
static _Noreturn void die_stuck(int number, const ucontext_t* context) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  memset(ijon_segment->stack, 0, IJON_STACK_BYTES);
  ijon_was_sampled = false;
  if (ijon_claim_fault(IJON_CAUSE_SIGNAL, number)) note_where(context);
  _exit(1);
}

/* A handler that returns without mending the cause gets the same signal for ever. */
static void note_latest(int number, const siginfo_t* information, const ucontext_t* context) {
  const uintptr_t instruction = (uintptr_t)IJON_INSTRUCTION(context);
  const uintptr_t address = (uintptr_t)information->si_addr;
  latest.has_recurred = latest.has_returned && information->si_code > 0 &&
                        instruction == latest.instruction && address == latest.address;
  latest.has_returned = false;
  if (!latest.has_recurred) latest.samples = 0;
  if (latest.samples >= SAMPLES_TO_BE_STUCK) die_stuck(number, context);
  latest.thread = (pid_t)syscall(SYS_gettid);
  latest.instruction = instruction;
  latest.address = address;
}

void ijon_locate_write(const void* start, size_t size) {
  read_only_start = (uintptr_t)start;
  read_only_size = size;
}

static void ijon_see_signal(int number, siginfo_t* information, void* data) {
  const ucontext_t* context = data;
  if (read_only_size != 0) {
    if ((uintptr_t)information->si_addr - read_only_start < read_only_size) note_where(context);
    _exit(1);
  }
  const struct sigaction action = chosen[number];
  const bool is_fault = is_own_doing(information);
  if (action.sa_handler == SIG_DFL || is_beyond_handler(number, information, context)) {
    die_of(number, is_fault, context);
    return;
  }
  if (action.sa_flags & (int)SA_RESETHAND) chosen[number].sa_handler = SIG_DFL;

  volatile uintptr_t mark = 0;
  const bool is_first = is_fault && !is_in_handler();
  if (is_first) {
    if (ijon_modes & IJON_MODE_DIAGNOSE) note_latest(number, information, context);
    const uintptr_t start = (uintptr_t)context->uc_stack.ss_sp;
    const bool is_on_signal_stack = (uintptr_t)&mark - start < context->uc_stack.ss_size;
    mark = ~(uintptr_t)&mark;
    handling = (struct handling){number, context, &mark, is_on_signal_stack ? start : 0};
  }
  /* If ASan faults while it writes a report, it exits with no call that we could see. */
  if (is_fault && !is_first && __asan_report_present && __asan_report_present())
    ijon_blame_handled_signal();
  /* A handler of one argument ignores the other two. */
  action.sa_sigaction(number, information, data);
  /* abort goes on to end the process, by a signal that no handler sees. */
  if (number == SIGABRT && is_fault && !is_first) ijon_blame_handled_signal();
  if (number == SIGABRT && is_first) note_where(context);
  if (is_first) handling.mark = NULL;
  latest.has_returned = true;
}

bool ijon_is_fatal_signal(int number) {
  return (unsigned)number < END_OF_FATAL_SIGNALS && FATAL_SIGNALS >> number & 1;
}

static bool is_watched(int number) { return is_watching && ijon_is_fatal_signal(number); }

/* Our handler runs with the mask and on the stack that the program has asked for. */
static int choose(int number, const struct sigaction* action) {
  struct sigaction ours = *action;
  if (action->sa_handler != SIG_IGN) {
    ours.sa_sigaction = ijon_see_signal;
    if (ijon_modes & IJON_MODE_DIAGNOSE) sigdelset(&ours.sa_mask, IJON_SAMPLE_SIGNAL);
    ours.sa_flags =
        (action->sa_flags & ~(int)SA_RESETHAND) | SA_SIGINFO |
        (action->sa_handler == SIG_DFL || (has_own_stack && number == SIGSEGV) ? SA_ONSTACK : 0);
  }
  chosen[number] = *action;
  return next_sigaction(number, &ours, NULL);
}

static int own_sigaction(int number, const struct sigaction* action, struct sigaction* old) {
  if (!is_watched(number)) return next_sigaction(number, action, old);
  const struct sigaction before = chosen[number];
  const int result = action ? choose(number, action) : 0;
  if (old) *old = before;
  return result;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
  return own_sigaction(number, &action, &action) == 0 ? action.sa_handler : SIG_ERR;
}

static sighandler_t own_signal(int number, sighandler_t handler) {
  return is_watched(number) ? set_handler(number, handler, SA_RESTART)
                            : next_signal(number, handler);
}

/* This is `signal` under a strict standard, such as -std=c99. */
static sighandler_t plain_sysv_signal(int number, sighandler_t handler) {
  return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

static sighandler_t own___sysv_signal(int number, sighandler_t handler) {
  return (is_watched(number) ? plain_sysv_signal : next___sysv_signal)(number, handler);
}

/* By hand, the exit status is all that tells of the fault. */
static void check_exit(void) {
  if (ijon_blame_handled_signal() && !ijon_segment)
    ijon_fail(IJON_CAUSE_SIGNAL, "the program exited in its handler of a fatal signal");
  ijon_check_children();
}

static void own__exit(int status) {
  check_exit();
  next__exit(status);
}

static void own__Exit(int status) {
  check_exit();
  next__Exit(status);
}

static int plain_kill(pid_t process, int number) { return kill(process, number); }
static int plain_raise(int number) { return raise(number); }
IJON_STAND_IN(kill, 9, plain_kill);
IJON_STAND_IN(raise, 10, plain_raise);

/* For a signal that the process sends itself, and that our handler will not see. */
static void check_own_signal(int number) {
  struct sigaction present;
  const bool is_harmless =
      number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
  if (is_in_handler() && !is_harmless && next_sigaction(number, NULL, &present) == 0 &&
      present.sa_handler == SIG_DFL)
    ijon_blame_handled_signal();
}

static int own_kill(pid_t process, int number) {
  if (process == 0 || process == getpid()) check_own_signal(number);
  return next_kill(process, number);
}

static int own_raise(int number) {
  check_own_signal(number);
  return next_raise(number);
}

/* The static libc's second name, which the use of thrd_exit draws in. */
__attribute__((weak)) void libc_pthread_exit(void* result) __asm__("__pthread_exit");

static void plain_pthread_exit(void* result) {
  if (libc_pthread_exit) libc_pthread_exit(result);
  thrd_exit(0);
}
IJON_STAND_IN(pthread_exit, 17, plain_pthread_exit);

static void own_pthread_exit(void* result) {
  check_exit();
  next_pthread_exit(result);
}

static int plain_execve(const char* path, char* const* words, char* const* variables) {
  return (int)syscall(SYS_execve, path, words, variables);
}
static int plain_execv(const char* path, char* const* words) {
  return plain_execve(path, words, environ);
}
static int plain_execvp(const char* name, char* const* words) {
  return execvpe(name, words, environ);
}
IJON_STAND_IN(execve, 11, plain_execve);
IJON_STAND_IN(execv, 10, plain_execv);
IJON_STAND_IN(execvp, 11, plain_execvp);

/* Returns what `fail_exec` needs. */
static bool prepare_exec(void) {
  check_exit();
  return ijon_set_status_watched(false);
}

static int fail_exec(bool was_watched) {
  ijon_set_status_watched(was_watched);
  return -1;
}

static int own_execve(const char* path, char* const* words, char* const* variables) {
  const bool was_watched = prepare_exec();
  next_execve(path, words, variables);
  return fail_exec(was_watched);
}
static int own_execv(const char* path, char* const* words) {
  const bool was_watched = prepare_exec();
  next_execv(path, words);
  return fail_exec(was_watched);
}
static int own_execvp(const char* name, char* const* words) {
  const bool was_watched = prepare_exec();
  next_execvp(name, words);
  return fail_exec(was_watched);
}

/* A list of arguments cannot be passed on, so these become calls of the three above. */
#define EXEC_WITH_LIST(name, call)                                                      \
  IJON_OPTIONAL int ijon_stand_in_##name(const char* path, const char* first, ...) {    \
    va_list rest;                                                                       \
    size_t count = 1;                                                                   \
    va_start(rest, first);                                                              \
    while (va_arg(rest, char*)) count++;                                                \
    va_end(rest);                                                                       \
    char** words = __builtin_alloca((count + 1) * sizeof *words);                       \
    words[0] = (char*)(uintptr_t)first;                                                 \
    va_start(rest, first);                                                              \
    for (size_t index = 1; index <= count; index++) words[index] = va_arg(rest, char*); \
    const int result = call;                                                            \
    va_end(rest);                                                                       \
    return result;                                                                      \
  }
EXEC_WITH_LIST(execl, own_execv(path, words))
EXEC_WITH_LIST(execlp, own_execvp(path, words))
EXEC_WITH_LIST(execle, own_execve(path, words, va_arg(rest, char* const*)))

void ijon_connect_signal_functions(void) {
  IJON_CONNECT(kill);
  IJON_CONNECT(raise);
  IJON_CONNECT(pthread_exit);
  IJON_CONNECT(execve);
  IJON_CONNECT(execv);
  IJON_CONNECT(execvp);
  IJON_CONNECT(sigaction);
  IJON_CONNECT(signal);
  IJON_CONNECT(__sysv_signal);
  IJON_CONNECT(_exit);
  IJON_CONNECT(_Exit);
  stack_t stack;
  if (sigaltstack(NULL, &stack) == 0) sanitizer_stack = stack.ss_sp;
}

static void check_for_stuck_signal(const ucontext_t* context) {
  const bool is_handling = lies_in_handler((uintptr_t)IJON_STACK_POINTER(context));
  latest.samples = is_handling || latest.has_recurred ? latest.samples + 1 : 0;
  latest.has_recurred = false;
  if (is_handling && latest.samples >= SAMPLES_TO_BE_STUCK)
    die_stuck(handling.number, handling.context);
}

/* Only the thread that had the latest signal can tell whether it is still at it, so the sample is
 * passed on to that one. */
static void take_sample(int number, siginfo_t* information, void* data) {
  const ucontext_t* context = data;
  const int saved_errno = errno;
  ijon_was_sampled = true;
  if (information->si_code != SI_TKILL)
    ijon_write_stack((uintptr_t)IJON_INSTRUCTION(context), SAMPLED_FRAMES);
  if (latest.thread == syscall(SYS_gettid)) {
    check_for_stuck_signal(context);
  } else if (latest.thread != 0 && information->si_code != SI_TKILL) {
    syscall(SYS_tgkill, getpid(), latest.thread, number);
  }
  errno = saved_errno;
}

/* A sanitizer's stack is replaced, since it may be too small for the program's handler. */
static void provide_stack(void) {
  stack_t stack;
  if (sigaltstack(NULL, &stack) != 0) return;
  if (!(stack.ss_flags & SS_DISABLE) && stack.ss_sp != sanitizer_stack) return;
  stack = (stack_t){.ss_sp = ijon_map_guarded(HANDLER_STACK_BYTES, MAP_PRIVATE),
                    .ss_size = HANDLER_STACK_BYTES};
  has_own_stack = stack.ss_sp && sigaltstack(&stack, NULL) == 0;
}

/* The fork server sees how its own child ends. That child's children may never be waited
 * for, so there our handler must be able to run after a stack overflow. */
static void watch_child(void) {
  if (has_own_stack || (ijon_segment && ijon_segment->control.server == getppid())) return;
  provide_stack();
  choose(SIGSEGV, &chosen[SIGSEGV]);
}

static void prepare_diagnosis(void) {
  provide_stack();
  const struct sigaction action = {.sa_sigaction = take_sample,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(IJON_SAMPLE_SIGNAL, &action, NULL);
}

void ijon_watch_signals(void) {
  if (ijon_modes & IJON_MODE_DIAGNOSE) prepare_diagnosis();
  is_watching = true;
  for (int number = 1; number < END_OF_FATAL_SIGNALS; number++) {
    struct sigaction present;
    if (is_watched(number) && next_sigaction(number, NULL, &present) == 0) choose(number, &present);
  }
  pthread_atfork(NULL, NULL, watch_child);
  atexit(check_exit);
  at_quick_exit(check_exit);
}
