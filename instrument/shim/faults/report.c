#include "shim/faults/report.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "shim/base/modules.h"
#include "shim/base/segment.h"
#include "shim/faults/by_hand.h"
#include "shim/faults/signals.h"

/* The frames in a signature. A sanitizer's own take up to ten, and inlined templates none. More
 * frames tell more faults apart, and make ijond diagnose one fault more often. */
enum { SIGNED_FRAMES = 24 };

/* libc's second name for backtrace. Sanitizers intercept the first, and may hold their locks. */
int __backtrace(void** frames, int most);

struct ijon_faults* ijon_faults;
bool ijon_was_sampled;

static bool has_unwinder;

struct stack {
  void* frames[IJON_MOST_FRAMES];
  int first;
  int end;
};

/* This and the static functions that call a harness or report a fault have the shim's prefix, by
 * which ijond tells them from those of a program that has no debug information. */
static void ijon_read_stack(struct stack* stack, uintptr_t instruction, int most_frames) {
  stack->end = has_unwinder ? __backtrace(stack->frames, IJON_MOST_FRAMES) : 0;
  stack->first = 0;
  for (int frame = stack->end - 1; frame >= 0; frame--)
    if ((uintptr_t)stack->frames[frame] == instruction) stack->first = frame;
  if (stack->end > stack->first + most_frames) stack->end = stack->first + most_frames;
}

void ijon_load_unwinder(void) {
  void* frame;
  if (!has_unwinder) has_unwinder = __backtrace(&frame, 1) > 0;
}

void ijon_drop_unwinder(void) { has_unwinder = false; }

bool ijon_claim_fault(enum ijon_cause cause, int signal) {
  uint32_t present = IJON_CAUSE_NONE;
  if (!__atomic_compare_exchange_n(&ijon_faults->cause, &present, cause, false, __ATOMIC_RELAXED,
                                   __ATOMIC_RELAXED))
    return false;
  ijon_faults->signal = (uint32_t)signal;
  return true;
}

void ijon_sign_fault(uintptr_t instruction) {
  if (!ijon_segment || ijon_was_sampled) return;
  /* This is set first, since reading a damaged stack may end the process. */
  uint32_t* signature = &ijon_segment->control.run_fault;
  *signature = (uint32_t)ijon_simple_hash(instruction);
  struct stack stack;
  ijon_read_stack(&stack, instruction, SIGNED_FRAMES);
  for (int frame = stack.first; frame < stack.end; frame++)
    *signature =
        (uint32_t)ijon_simple_hash((uint64_t)*signature << 32 ^ (uintptr_t)stack.frames[frame]);
}

static bool is_diagnosing(void) {
  return ijon_segment && (ijon_segment->control.modes & IJON_MODE_DIAGNOSE);
}

static void write_line(size_t offset, const char* module) {
  char* text = ijon_segment->stack;
  size_t used = 0;
  while (used < IJON_STACK_BYTES && ((volatile char*)text)[used]) used++;
  snprintf(&text[used], IJON_STACK_BYTES - used, "%zx %s\n", offset, module);
}

static void write_frame(uintptr_t address) {
  struct ijon_code code;
  if (ijon_find_code(address, &code))
    write_line(address - code.base, *code.name ? code.name : (const char*)getauxval(AT_EXECFN));
}

/* A return address points just past its call, perhaps into the next source line, so 1 is subtracted
 * to get an address within the call. */
void ijon_write_stack(uintptr_t instruction, int most_frames) {
  if (!is_diagnosing()) return;
  struct stack stack;
  ijon_read_stack(&stack, instruction, most_frames);
  for (int frame = stack.first; frame < stack.end; frame++) {
    const uintptr_t address = (uintptr_t)stack.frames[frame];
    write_frame(address - (address != instruction));
  }
  write_line(0, "");
}

int ijon_read_callers(uintptr_t address, uintptr_t* callers, int most) {
  struct stack stack;
  ijon_read_stack(&stack, address, most + 1);
  int count = 0;
  for (int frame = stack.first + 1; frame < stack.end; frame++)
    callers[count++] = (uintptr_t)stack.frames[frame];
  return count;
}

void ijon_note_place(uintptr_t address) {
  if (ijon_segment && !ijon_was_sampled)
    ijon_segment->control.run_fault = (uint32_t)ijon_simple_hash(address);
  if (is_diagnosing()) write_frame(address);
}

_Noreturn void ijon_fail(enum ijon_cause cause, const char* text) {
  if (!ijon_segment) ijon_fail_by_hand(cause, text);
  /* Not fprintf: the caller may be inside malloc, or hold the stream's lock. */
  dprintf(STDERR_FILENO, "ijon: %s\n", text);
  if (!ijon_blame_handled_signal() && ijon_claim_fault(cause, 0)) {
    ijon_load_unwinder();
    ijon_sign_fault(0);
    ijon_write_stack(0, IJON_MOST_FRAMES);
  }
  _exit(1);
}
