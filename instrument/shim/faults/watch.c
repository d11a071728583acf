#include "shim/faults/watch.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/base/process.h"
#include "shim/faults/by_hand.h"
#include "shim/faults/children.h"
#include "shim/faults/error_stream.h"
#include "shim/faults/leaks.h"
#include "shim/faults/msan.h"
#include "shim/faults/report.h"
#include "shim/faults/sanitizers.h"
#include "shim/faults/signals.h"

enum { MESSAGE_BYTES = 64 };

/* The process in which exit is a fault. Its children inherit this, and may exit. */
static pid_t harness;
void ijon_watch_everything(void) {
  ijon_enter_shim();
  ijon_watch_signals();
  ijon_watch_children();
  ijon_watch_sanitizer_reports();
  ijon_watch_heap();
  ijon_leave_shim();
}

void ijon_announce_fault_traits(void) {
  ijon_segment->control.traits |= ijon_has_leak_checker() ? IJON_TRAIT_LEAKS : 0;
  ijon_announce_sanitizer_options();
  ijon_keep_error_stream();
}

void ijon_watch_faults(void) {
  ijon_restore_error_stream();
  if (ijon_faults) return;
  ijon_faults = &ijon_segment->faults;
  if (ijon_segment->control.modes & IJON_MODE_DIAGNOSE) ijon_load_unwinder();
  ijon_watch_everything();
}

static void ijon_refuse_exit(int status, void* unused) {
  (void)unused;
  if (harness != getpid() || ijon_is_ignored(IJON_CAUSE_EXIT)) return;
  char text[MESSAGE_BYTES];
  snprintf(text, sizeof text, "the harness called exit(%d)", status);
  fflush(NULL);
  if (!ijon_keeps_exit_status(status, text)) ijon_fail(IJON_CAUSE_EXIT, text);
}

void ijon_forbid_exit(bool is_forbidden) {
  if (!ijon_faults) return;
  harness = is_forbidden ? getpid() : 0;
  if (!is_forbidden) return;
  on_exit(ijon_refuse_exit, NULL);
  if (ijon_segment) ijon_segment->control.traits |= IJON_TRAIT_HARNESS;
}

static bool is_past_memory_limit(uint64_t bytes) {
  return ijon_faults->memory_limit != 0 && bytes > ijon_faults->memory_limit;
}

bool ijon_has_passed_memory_limit(void) { return is_past_memory_limit(ijon_peak_memory()); }

void ijon_note_peak_memory(long kibibytes) {
  if (is_past_memory_limit((uint64_t)kibibytes * 1024) &&
      ijon_segment->control.phase != IJON_PHASE_IDLE)
    ijon_claim_fault(IJON_CAUSE_MEMORY, 0);
}

/* The checks that a persistent process makes of itself. A process that runs one input is checked
 * for leaks by LeakSanitizer as it exits, and for its memory by the fork server. */
static void check_own_process(void) {
  ijon_check_children();
  if (ijon_has_passed_memory_limit()) ijon_claim_fault(IJON_CAUSE_MEMORY, 0);
  if (ijon_faults->is_thorough && !ijon_is_ignored(IJON_CAUSE_LEAK) && ijon_find_leaks())
    ijon_claim_fault(IJON_CAUSE_LEAK, 0);
}

/* In the fork server, for a child that ended with `status` in the middle of a run. */
static void check_ending(uint32_t status) {
  const struct ijon_control* control = &ijon_segment->control;
  /* This is for _exit, which runs no handler. */
  if (WIFEXITED(status) && (control->traits & IJON_TRAIT_HARNESS) &&
      control->phase == IJON_PHASE_RUNNING && !ijon_is_ignored(IJON_CAUSE_EXIT))
    ijon_claim_fault(IJON_CAUSE_EXIT, 0);
  /* The unwinder makes every fork slower, so only a program that has crashed pays for it. */
  if (ijon_faults->cause == IJON_CAUSE_SIGNAL ||
      (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL))
    ijon_load_unwinder();
}

bool ijon_explain_result(struct ijon_result* result) {
  struct ijon_faults* faults = ijon_faults;
  if (ijon_is_persistent)
    check_own_process();
  else
    check_ending(result->status);
  const uint32_t cause = faults->cause;
  if (cause == IJON_CAUSE_SIGNAL) {
    result->status = faults->signal;
  } else if (cause > IJON_CAUSE_SIGNAL) {
    result->flags |= cause << IJON_RESULT_CAUSE_SHIFT;
  } else if (faults->surplus > 0 && !WIFSIGNALED(result->status) &&
             (ijon_segment->control.traits & IJON_TRAIT_LEAKS)) {
    result->flags |= IJON_RESULT_SURPLUS;
    result->fault = (uint32_t)faults->surplus;
  }
  ijon_forget_faults();
  /* A process's peak never falls, so every later run would be blamed for it. */
  return ijon_is_persistent && cause == IJON_CAUSE_MEMORY;
}
