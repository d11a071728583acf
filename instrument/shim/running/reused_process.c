#include "shim/running/reused_process.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/base/process.h"
#include "shim/base/registers.h"
#include "shim/base/segment.h"
#include "shim/feedback/patches.h"
#include "shim/reuse/filter.h"
#include "shim/reuse/image.h"
#include "shim/running/runs.h"

#ifdef IJON_CAN_REUSE

enum { HANDLER_STACK_BYTES = 1 << 17 };

/* A server's run does not end with its exit, but with one that has this status. */
enum { REWIND_STATUS = 0x4e4f4a49 };

/* Far from where the kernel puts mappings, so that a run's own get the addresses and the neighbours
 * that they would have in a fork. */
#ifdef __x86_64__
#define WORKSPACE_ADDRESS ((long)0x2a << 40)
#else
/* A wild pointer must not land here, so the top byte is neither text nor a boundary value. */
#define WORKSPACE_ADDRESS ((long)0xa6000000UL)
#endif

/* The start of the floating-point state, which has its modes and flags. */
struct float_modes {
  char bytes[offsetof(struct _fpstate, mxcsr) + sizeof(uint32_t)];
};

/* All that outlasts a run. The handler finds it by its stack, since a run with a memory bug may
 * have written over any global. */
struct workspace {
  char stack[HANDLER_STACK_BYTES];
  struct ijon_segment* segment;
  volatile bool* is_parked; /* null in a server */
  bool has_image;
  bool is_running; /* otherwise a trapped call is the shim's own */
  long traps;      /* of this run */
  long trap_debt;
  struct {
    mcontext_t registers;
    struct float_modes floats;
    uint64_t blocked;
  } beginning;
  struct ijon_image image;
};

static _Noreturn void end_process(long status) {
  for (;;) IJON_CALL(SYS_exit_group, status);
}

static _Noreturn void abandon(struct ijon_segment* segment, enum ijon_obstacle obstacle) {
  if (obstacle != IJON_OBSTACLE_NONE) segment->reuse.obstacle = obstacle;
  segment->reuse.is_abandoned = 1;
  end_process(0);
}

_Noreturn void ijon_abandon_run(enum ijon_obstacle obstacle) { abandon(ijon_segment, obstacle); }

/* Whether the process has had more than so many eighths of the memory limit. */
static bool has_used(const struct workspace* self, uint64_t eighths) {
  const uint64_t limit = self->segment->faults.memory_limit;
  return limit != 0 && (uint64_t)self->image.peak_kibibytes * 1024 > limit / 8 * eighths;
}

static void take_image(struct workspace* self, ucontext_t* context) {
  self->beginning.registers = context->uc_mcontext;
  self->beginning.floats = *(const struct float_modes*)context->uc_mcontext.fpregs;
  self->beginning.blocked = *ijon_mask_in(&context->uc_sigmask);
  const enum ijon_obstacle obstacle =
      ijon_finish_image(&self->image, (uintptr_t)self, (uintptr_t)(self + 1));
  if (obstacle != IJON_OBSTACLE_NONE) abandon(self->segment, obstacle);
  if (has_used(self, 4)) abandon(self->segment, IJON_OBSTACLE_SIZE);
  self->has_image = true;
  if (self->is_parked) ijon_restart_run();
}

/* The beginning is a call, so no vector register holds anything there. */
static void return_to_beginning(const struct workspace* self, ucontext_t* context) {
  struct _libc_fpstate* floats = context->uc_mcontext.fpregs;
  context->uc_mcontext = self->beginning.registers;
  context->uc_mcontext.fpregs = floats;
  *(struct float_modes*)floats = self->beginning.floats;
  *ijon_mask_in(&context->uc_sigmask) = self->beginning.blocked;
}

static bool traps_too_often(struct workspace* self) {
  const long traps = self->traps < IJON_MOST_COUNTED_TRAPS ? self->traps : IJON_MOST_COUNTED_TRAPS;
  self->traps = 0;
  self->trap_debt += traps - IJON_TRAPS_PER_FORK;
  if (self->trap_debt < 0) self->trap_debt = 0;
  return self->trap_debt > IJON_MOST_TRAP_DEBT;
}

/* Every find is confirmed in a fork, and a new process after each would cost more than that does.
 */
static void park(const struct workspace* self) {
  static const uint64_t waking = (uint64_t)1 << (SIGCONT - 1);
  static const struct timespec at_once;
  *self->is_parked = true;
  while (*self->is_parked) IJON_CALL(SYS_kill, IJON_CALL(SYS_getpid, 0), SIGSTOP);
  /* The signal is blocked here, and would otherwise reach the program. */
  IJON_CALL(SYS_rt_sigtimedwait, (long)&waking, 0, (long)&at_once, sizeof waking);
  ijon_restart_patches();
}

static void go_to_next_run(struct workspace* self, long exit_status) {
  if (!self->is_parked && exit_status != REWIND_STATUS) end_process(exit_status);
  /* The memory comes back first, so that the shim reads its own variables as the server would. */
  const bool is_restored = ijon_restore_image(&self->image);
  /* This process holds more than a fork would, so only a fork can tell whether the limit is passed.
   */
  if (has_used(self, 7)) abandon(self->segment, IJON_OBSTACLE_NONE);
  if (traps_too_often(self)) self->segment->reuse.obstacle = IJON_OBSTACLE_BUSY;
  /* The server then ends the run, as it does a forked one. */
  if (!is_restored || ijon_are_pages_worn(&self->image.pages) || self->segment->reuse.obstacle)
    end_process(exit_status);
  if (!self->is_parked) return;
  ijon_is_persistent = true;
  ijon_end_run((uint32_t)W_EXITCODE(exit_status & UINT8_MAX, 0));
  ijon_await_input();
  if (!self->segment->reuse.is_wanted && !self->segment->control.fresh) park(self);
  ijon_begin_run(true);
  ijon_is_persistent = false;
  /* Between two batches the shim patches hooks, wakes probes and changes cores. What it notes of
   * that has to last, or it would do the same again for every run. */
  if (self->segment->control.done == 0 && !ijon_update_image(&self->image))
    abandon(self->segment, IJON_OBSTACLE_NONE);
}

static void serve_call(int number, siginfo_t* information, void* data) {
  ucontext_t* context = data;
  struct workspace* self = context->uc_stack.ss_sp;
  greg_t* registers = context->uc_mcontext.gregs;
  const struct ijon_call call = {
      information->si_syscall,
      {registers[IJON_FIRST], registers[IJON_SECOND], registers[IJON_THIRD], registers[IJON_FOURTH],
       registers[IJON_FIFTH], registers[IJON_SIXTH]}};
  (void)number;
  if (information->si_code <= 0 || information->si_arch != IJON_ARCHITECTURE)
    abandon(self->segment, IJON_OBSTACLE_SIGNALS);
  if (self->has_image && !self->is_running) {
    registers[IJON_RETURNED] = ijon_make_call(&call);
  } else if (call.number == SYS_exit_group || call.number == SYS_exit) {
    self->is_running = false;
    if (self->has_image)
      go_to_next_run(self, call.arguments[0]);
    else
      take_image(self, context);
    self->segment->control.run_flags |= IJON_RESULT_REUSED;
    return_to_beginning(self, context);
    self->is_running = true;
  } else {
    self->traps++;
    const enum ijon_obstacle obstacle = ijon_make_trapped_call(&self->image, &call, context);
    if (obstacle == IJON_OBSTACLE_NONE) return;
    self->segment->reuse.call = (uint32_t)call.number;
    abandon(self->segment, obstacle);
  }
}

/* The handler has a stack of its own, because it puts back the program's. While it runs, only its
 * own signal can come. */
static bool install_handler(struct workspace* self) {
  const stack_t stack = {.ss_sp = self->stack, .ss_size = sizeof self->stack};
  struct sigaction action = {.sa_sigaction = serve_call,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  *ijon_mask_in(&action.sa_mask) = ~((uint64_t)1 << (SIGSYS - 1));
  return sigaltstack(&stack, NULL) == 0 && sigaction(SIGSYS, &action, NULL) == 0;
}

void ijon_become_reused(volatile bool* is_parked) {
  ijon_segment->control.phase = IJON_PHASE_STARTING;
  const long address =
      IJON_CALL(IJON_MMAP, WORKSPACE_ADDRESS, sizeof(struct workspace), PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  if (address != WORKSPACE_ADDRESS) ijon_abandon_run(IJON_OBSTACLE_SIZE);
  struct workspace* self = (struct workspace*)address;
  self->segment = ijon_segment;
  self->is_parked = is_parked;
  const enum ijon_obstacle obstacle = ijon_begin_image(&self->image);
  if (obstacle != IJON_OBSTACLE_NONE) ijon_abandon_run(obstacle);
  const struct ijon_descriptors* descriptors = &self->image.descriptors;
  if (!install_handler(self) ||
      !ijon_trap_lasting_calls(descriptors->first_free, descriptors->end_of_free))
    ijon_abandon_run(IJON_OBSTACLE_SYSTEM);
  ijon_is_reused = true;
  /* The first exit marks the beginning, and so it returns for every run. */
  syscall(SYS_exit_group, 0);
  errno = 0;
}

void ijon_become_reused_server(stack_t* stack) {
  *stack = (stack_t){.ss_sp = (void*)WORKSPACE_ADDRESS, .ss_size = HANDLER_STACK_BYTES};
  ijon_become_reused(NULL);
}

void ijon_rewind_server(void) { syscall(SYS_exit_group, REWIND_STATUS); }

#else

_Noreturn void ijon_abandon_run(enum ijon_obstacle obstacle) {
  ijon_segment->reuse.obstacle = obstacle;
  ijon_segment->reuse.is_abandoned = 1;
  _exit(0);
}

void ijon_become_reused(volatile bool* is_parked) {
  (void)is_parked;
  ijon_abandon_run(IJON_OBSTACLE_MACHINE);
}

void ijon_become_reused_server(stack_t* stack) { (void)stack, ijon_become_reused(NULL); }

void ijon_rewind_server(void) {}

#endif
