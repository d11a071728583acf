#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_hashstack. */

#include "shim/faults/signals.h"

#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "shim/base/modules.h"
#include "shim/base/segment.h"

enum {
  MOST_FRAMES = 64,
  /* The handler has a stack of its own, so that it can record a stack overflow too. */
  HANDLER_STACK_BYTES = 1 << 17
};

void* __asan_get_report_pc(void) __attribute__((weak));

static uintptr_t faulting_instruction(const ucontext_t* context) {
#if defined(__x86_64__)
  return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
  return context->uc_mcontext.pc;
#else
  (void)context;
  return 0;
#endif
}

/* Writes the frames from the faulting instruction outwards. A return address points just past its
 * call, perhaps into the next source line, so 1 is subtracted to get an address within the call. */
static void write_stack(uintptr_t instruction) {
  void* frames[MOST_FRAMES];
  const int depth = ijon_libc_backtrace ? ijon_libc_backtrace(frames, MOST_FRAMES) : 0;
  int first = 0;
  while (first < depth && (uintptr_t)frames[first] != instruction) first++;
  size_t used = 0;
  for (int frame = first < depth ? first : 0; frame < depth && used < IJON_STACK_BYTES; frame++) {
    const uintptr_t address = (uintptr_t)frames[frame] - (frame != first);
    struct ijon_code code;
    if (!ijon_find_code(address, &code)) continue;
    const char* name = *code.name ? code.name : (const char*)getauxval(AT_EXECFN);
    used += (size_t)snprintf(&ijon_segment->stack[used], IJON_STACK_BYTES - used, "%zx %s\n",
                             (size_t)(address - code.base), name);
  }
}

static void note_fault(int number, siginfo_t* information, void* context) {
  const uintptr_t instruction = faulting_instruction(context);
  const uintptr_t reported = __asan_get_report_pc ? (uintptr_t)__asan_get_report_pc() : 0;
  struct ijon_code code;
  (void)information;
  /* An address outside every module is noted as 0, so that all wild jumps count as one fault. */
  const uintptr_t address = reported ? reported : instruction;
  ijon_segment->control.run_fault =
      ijon_find_code(address, &code) ? (uint32_t)(address - code.base) : 0;
  if (ijon_modes & IJON_MODE_DIAGNOSE) write_stack(instruction);
  raise(number);
}

void ijon_watch_faults(void) {
  static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  stack_t stack;
  if (ijon_modes & IJON_MODE_DIAGNOSE) {
    /* The first backtrace loads a library, which a signal handler must not do. So take one now. */
    ijon_hashstack();
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE)) {
      stack = (stack_t){.ss_size = HANDLER_STACK_BYTES};
      stack.ss_sp =
          mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      sigaltstack(&stack, NULL);
    }
  }
  const struct sigaction action = {.sa_sigaction = note_fault,
                                   .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND | SA_ONSTACK)};
  for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
    struct sigaction present;
    if (sigaction(numbers[index], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
      sigaction(numbers[index], &action, NULL);
  }
}
