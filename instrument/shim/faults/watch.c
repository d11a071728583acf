#include "shim/faults/watch.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/base/process.h"
#include "shim/faults/error_stream.h"
#include "shim/faults/leaks.h"
#include "shim/faults/msan.h"
#include "shim/faults/report.h"
#include "shim/faults/sanitizers.h"
#include "shim/faults/signals.h"

enum { MEMORY_POLL_MICROSECONDS = 5000, MESSAGE_BYTES = 64 };

/* The process in which exit is a fault. Its children inherit this, and may exit. */
static pid_t harness;
/* Shared with the parent that ijon_watch_exit_by_hand left behind, if there is one. */
static volatile bool* is_exit_forbidden;

static void watch_everything(void) {
  ijon_enter_shim();
  ijon_watch_signals();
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
  if (ijon_faults) {
    /* The server started before the program's constructors, which may have set handlers since. */
    ijon_enter_shim();
    ijon_watch_signals();
    ijon_leave_shim();
    return;
  }
  ijon_faults = &ijon_segment->faults;
  if (ijon_segment->control.modes & IJON_MODE_DIAGNOSE) ijon_load_unwinder();
  watch_everything();
}

static void ijon_refuse_exit(int status, void* unused) {
  (void)unused;
  if (harness != getpid() || ijon_is_ignored(IJON_CAUSE_EXIT)) return;
  char text[MESSAGE_BYTES];
  snprintf(text, sizeof text, "the harness called exit(%d)", status);
  fflush(NULL);
  ijon_fail(IJON_CAUSE_EXIT, text);
}

void ijon_forbid_exit(bool is_forbidden) {
  if (is_exit_forbidden) *is_exit_forbidden = is_forbidden;
  if (!ijon_faults) return;
  harness = is_forbidden ? getpid() : 0;
  if (!is_forbidden) return;
  on_exit(ijon_refuse_exit, NULL);
  if (ijon_segment) ijon_segment->control.traits |= IJON_TRAIT_HARNESS;
}

static bool is_past_memory_limit(long kibibytes) {
  return ijon_faults->memory_limit != 0 && (uint64_t)kibibytes * 1024 > ijon_faults->memory_limit;
}

static bool has_passed_memory_limit(void) {
  struct rusage usage;
  return getrusage(RUSAGE_SELF, &usage) == 0 && is_past_memory_limit(usage.ru_maxrss);
}

void ijon_note_peak_memory(long kibibytes) {
  if (is_past_memory_limit(kibibytes) && ijon_segment->control.phase != IJON_PHASE_IDLE)
    ijon_claim_fault(IJON_CAUSE_MEMORY, 0);
}

/* The checks that a persistent process makes of itself. A process that runs one input is checked
 * for leaks by LeakSanitizer as it exits, and for its memory by the fork server. */
static void check_own_process(void) {
  if (has_passed_memory_limit()) ijon_claim_fault(IJON_CAUSE_MEMORY, 0);
  if (ijon_faults->is_thorough && !ijon_is_ignored(IJON_CAUSE_LEAK) && ijon_find_leaks())
    ijon_claim_fault(IJON_CAUSE_LEAK, 0);
}

/* In the fork server, for a child that ended with `status` in the middle of a run. */
static void check_ending(uint32_t status) {
  const struct ijon_control* control = &ijon_segment->control;
  if (ijon_faults->cause == IJON_CAUSE_HANDLED_ABORT && status != 0)
    ijon_claim_fault(IJON_CAUSE_SIGNAL, SIGABRT);
  /* This is for _exit, which runs no handler. */
  if (WIFEXITED(status) && (control->traits & IJON_TRAIT_HARNESS) &&
      control->phase == IJON_PHASE_RUNNING && !ijon_is_ignored(IJON_CAUSE_EXIT))
    ijon_claim_fault(IJON_CAUSE_EXIT, 0);
  /* The unwinder makes every fork slower, so only a program that has crashed pays for it. */
  if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL) ijon_load_unwinder();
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
  } else if (faults->surplus > 0 && !WIFSIGNALED(result->status) && ijon_has_leak_checker()) {
    result->flags |= IJON_RESULT_SURPLUS;
    result->fault = (uint32_t)faults->surplus;
  }
  ijon_forget_faults();
  /* A process's peak never falls, so every later run would be blamed for it. */
  return ijon_is_persistent && cause == IJON_CAUSE_MEMORY;
}

/* ---- By hand ----------------------------------------------------------------------------------
 */

static pid_t first_process;

static void check_by_hand(void) {
  if (has_passed_memory_limit()) ijon_fail(IJON_CAUSE_MEMORY, "out of memory: past the limit");
}

static void* poll_memory(void* unused) {
  for (;; usleep(MEMORY_POLL_MICROSECONDS)) check_by_hand();
  return unused;
}

static void check_at_exit(void) {
  if (getpid() != first_process) return;
  check_by_hand();
  if (ijon_faults->cause != IJON_CAUSE_NONE && ijon_faults->cause != IJON_CAUSE_HANDLED_ABORT)
    ijon_fail(IJON_CAUSE_SIGNAL, "the program, or a child process of it, has crashed");
}

static uint64_t number_in(const char* variable) {
  const char* text = getenv(variable);
  return text ? strtoull(text, NULL, 10) : 0;
}

static uint64_t mebibytes_in(const char* variable) { return number_in(variable) << 20; }
static bool is_on(const char* variable) { return number_in(variable) != 0; }

void ijon_watch_faults_by_hand(void) {
  if (!is_on("IJON_STRICT")) return;
  void* shared =
      mmap(NULL, sizeof *ijon_faults, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return;
  ijon_faults = shared;
  ijon_faults->is_thorough = 1;
  ijon_faults->memory_limit = mebibytes_in("IJON_MEMORY_LIMIT");
  ijon_faults->malloc_limit = mebibytes_in("IJON_MALLOC_LIMIT");
  first_process = getpid();
  atexit(check_at_exit);
  pthread_t poller;
  if (ijon_faults->memory_limit) pthread_create(&poller, NULL, poll_memory, NULL);
  watch_everything();
}

/* _exit runs no handler, so only a parent can see it. A debugger would stay with that parent, which
 * is why IJON_STRICT alone does not do this. */
void ijon_watch_exit_by_hand(void) {
  if (!is_on("IJON_STRICT") || !is_on("IJON_WATCH_EXIT")) return;
  void* shared = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return;
  is_exit_forbidden = shared;
  const pid_t child = fork();
  if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
  int status;
  if (child <= 0 || waitpid(child, &status, 0) != child) return;
  if (WIFSIGNALED(status)) {
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  if (*is_exit_forbidden)
    ijon_fail(IJON_CAUSE_EXIT, "the process exited in the middle of an input");
  _exit(WEXITSTATUS(status));
}
