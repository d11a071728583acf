#include "shim/faults/signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "shim/base/modules.h"
#include "shim/base/segment.h"
#include "shim/faults/probe_reads.h"
#include "shim/faults/report.h"

enum {
  /* The handler has a stack of its own, so that it can record a stack overflow too. */
  HANDLER_STACK_BYTES = 1 << 17,
  /* The frames of one sample of a hang. All the samples must fit ijon_segment.stack. */
  SAMPLED_FRAMES = 16
};

static struct sigaction own_abort_handler;

#if defined(__x86_64__)
#define INSTRUCTION(context) (context)->uc_mcontext.gregs[REG_RIP]
#define RETURN_ADDRESS(context) *(const uintptr_t*)(context)->uc_mcontext.gregs[REG_RSP]
#elif defined(__i386__)
#define INSTRUCTION(context) (context)->uc_mcontext.gregs[REG_EIP]
#define RETURN_ADDRESS(context) *(const uintptr_t*)(context)->uc_mcontext.gregs[REG_ESP]
#elif defined(__aarch64__)
#define INSTRUCTION(context) (context)->uc_mcontext.pc
#define RETURN_ADDRESS(context) (context)->uc_mcontext.regs[30]
#else
#define INSTRUCTION(context) ((void)(context), 0)
#define RETURN_ADDRESS(context) 0
#endif

static void note_where(const ucontext_t* context) {
  const uintptr_t instruction = (uintptr_t)INSTRUCTION(context);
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

/* The program's own handler of a bad read may abort, and the first signal is then still blocked. */
static bool comes_of_bad_read(int number, const ucontext_t* context) {
  if (number != SIGABRT) return number == SIGSEGV || number == SIGBUS;
  return sigismember(&context->uc_sigmask, SIGSEGV) || sigismember(&context->uc_sigmask, SIGBUS);
}

static void note_fatal_signal(int number, siginfo_t* information, void* context) {
  if (is_own_doing(information)) {
    if (comes_of_bad_read(number, context)) ijon_end_if_probe_faulted();
    if (ijon_claim_fault(IJON_CAUSE_SIGNAL, number))
      note_where(context);
    else /* A sanitizer aborts after its report, which the program may have kept from ijond. */
      ijon_write_stack((uintptr_t)INSTRUCTION((ucontext_t*)context), IJON_MOST_FRAMES);
  }
  raise(number);
}

bool ijon_is_fatal_handler(uintptr_t handler) { return handler == (uintptr_t)note_fatal_signal; }

/* A handler that exits would hide the abort. One that returns, or jumps away and lets the run end
 * well, has dealt with it. */
static void pass_on_abort(int number, siginfo_t* information, void* context) {
  if (comes_of_bad_read(number, context)) ijon_end_if_probe_faulted();
  const bool is_claimed =
      is_own_doing(information) && ijon_claim_fault(IJON_CAUSE_HANDLED_ABORT, number);
  if (is_claimed) note_where(context);
  if (own_abort_handler.sa_flags & SA_SIGINFO)
    own_abort_handler.sa_sigaction(number, information, context);
  else
    own_abort_handler.sa_handler(number);
  if (ijon_faults->cause == IJON_CAUSE_HANDLED_ABORT) ijon_faults->cause = IJON_CAUSE_NONE;
}

static void take_sample(int number, siginfo_t* information, void* context) {
  const int saved_errno = errno;
  (void)number, (void)information;
  ijon_write_stack((uintptr_t)INSTRUCTION((ucontext_t*)context), SAMPLED_FRAMES);
  errno = saved_errno;
}

static void prepare_diagnosis(void) {
  stack_t stack;
  if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE)) {
    stack = (stack_t){.ss_size = HANDLER_STACK_BYTES};
    stack.ss_sp =
        mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaltstack(&stack, NULL);
  }
  const struct sigaction action = {.sa_sigaction = take_sample,
                                   .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(IJON_SAMPLE_SIGNAL, &action, NULL);
}

void ijon_watch_signals(void) {
  static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  if (ijon_modes & IJON_MODE_DIAGNOSE) prepare_diagnosis();
  const struct sigaction fatal = {.sa_sigaction = note_fatal_signal,
                                  .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND | SA_ONSTACK)};
  for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
    struct sigaction present;
    if (sigaction(numbers[index], NULL, &present) != 0 || present.sa_handler == SIG_IGN ||
        present.sa_sigaction == pass_on_abort)
      continue;
    if (present.sa_handler == SIG_DFL) {
      sigaction(numbers[index], &fatal, NULL);
    } else if (numbers[index] == SIGABRT && present.sa_sigaction != note_fatal_signal) {
      own_abort_handler = present;
      present.sa_sigaction = pass_on_abort;
      present.sa_flags |= SA_SIGINFO;
      sigaction(SIGABRT, &present, NULL);
    }
  }
}
