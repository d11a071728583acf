#include "shim/faults/by_hand.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "shim/base/guarded.h"
#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/base/visibility.h"
#include "shim/faults/leaks.h"
#include "shim/faults/report.h"
#include "shim/faults/watch.h"

enum {
  ERROR_STATUS = 77,
  MEMORY_STATUS = 71,
  STATUS_BITS = 0xff,
  /* The default of ijond, and of libFuzzer. */
  DEFAULT_LIMIT_MEBIBYTES = 2048,
  MEMORY_POLL_MICROSECONDS = 5000
};

IJON_OPTIONAL void __sanitizer_print_stack_trace(void);

static pid_t first_process;
static uint64_t memory_limit, malloc_limit;
static const char* running_input;

/* Shared with the parent that ijon_watch_exit_by_hand left behind, if there is one. */
static volatile bool* is_in_input;

static uint64_t number_in(const char* variable, uint64_t otherwise) {
  const char* text = getenv(variable);
  return text ? (uint64_t)strtol(text, NULL, 10) : otherwise;
}

bool ijon_is_strict(void) { return number_in("IJON_STRICT", 0) != 0; }

static void check_memory(void) {
  if (ijon_has_passed_memory_limit())
    ijon_fail(IJON_CAUSE_MEMORY, "out of memory: its resident memory is past IJON_MEMORY_LIMIT");
}

static void* poll_memory(void* unused) {
  for (;; usleep(MEMORY_POLL_MICROSECONDS)) check_memory();
  return unused;
}

static void check_at_exit(void) {
  if (getpid() != first_process) return;
  check_memory();
  if (ijon_faults->cause != IJON_CAUSE_NONE)
    ijon_fail(IJON_CAUSE_SIGNAL, "the program, or a child process of it, has crashed");
}

void ijon_watch_by_hand(bool only_if_strict) {
  const bool is_strict = ijon_is_strict();
  if (!is_strict && (only_if_strict || getenv("IJON_STRICT"))) return;
  ijon_faults = ijon_map_guarded(sizeof *ijon_faults, MAP_SHARED);
  if (!ijon_faults) return;
  ijon_faults->is_thorough = 1;
  first_process = getpid();
  memory_limit = number_in("IJON_MEMORY_LIMIT", is_strict ? 0 : DEFAULT_LIMIT_MEBIBYTES) << 20;
  malloc_limit = number_in("IJON_MALLOC_LIMIT", is_strict ? 0 : memory_limit >> 20) << 20;
  if (!is_strict) {
    ijon_watch_heap();
    return;
  }
  ijon_faults->memory_limit = memory_limit;
  ijon_faults->malloc_limit = malloc_limit;
  atexit(check_at_exit);
  pthread_t poller;
  if (memory_limit) pthread_create(&poller, NULL, poll_memory, NULL);
  ijon_watch_everything();
}

/* Only a parent can see every way to exit. A debugger would stay with that parent, which is why
 * IJON_STRICT alone does not do this. */
void ijon_watch_exit_by_hand(void) {
  if (!ijon_is_strict() || !number_in("IJON_WATCH_EXIT", 0)) return;
  is_in_input = ijon_map_guarded(sizeof *is_in_input, MAP_SHARED);
  const pid_t child = is_in_input ? fork() : -1;
  if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (child <= 0) return;
  const int status = (int)ijon_wait_for(child, 0);
  if (WIFEXITED(status) && *is_in_input)
    ijon_fail(IJON_CAUSE_EXIT, "the process exited in the middle of an input");
  ijon_end_like(status);
}

/* Unless the watch is strict, only the input's own growth counts, so that a large start or a long
 * corpus fails no good one. */
void ijon_begin_input_by_hand(const char* name) {
  if (is_in_input) *is_in_input = true;
  if (!ijon_faults || ijon_segment || ijon_is_strict()) return;
  running_input = name;
  ijon_faults->memory_limit = memory_limit ? ijon_peak_memory() + memory_limit : 0;
  ijon_faults->malloc_limit = malloc_limit;
}

void ijon_end_input_by_hand(void) {
  if (is_in_input) *is_in_input = false;
  if (!running_input) return;
  check_memory();
  ijon_faults->malloc_limit = 0;
  running_input = NULL;
}

/* Not fprintf, here and below: the caller may be inside malloc, or hold the stream's lock. */
bool ijon_keeps_exit_status(int status, const char* text) {
  if (!running_input || (status & STATUS_BITS) == 0) return false;
  dprintf(STDERR_FILENO, "ijon: ERROR: %s: %s.\n", running_input, text);
  return true;
}

_Noreturn void ijon_fail_by_hand(enum ijon_cause cause, const char* text) {
  if (!running_input || cause == IJON_CAUSE_LEAK) {
    dprintf(STDERR_FILENO, "ijon: %s\n", text);
    signal(SIGABRT, SIG_DFL);
    abort();
  }
  ijon_faults->malloc_limit = 0;
  if (cause == IJON_CAUSE_MEMORY && __sanitizer_print_stack_trace) __sanitizer_print_stack_trace();
  dprintf(STDERR_FILENO, "ijon: ERROR: %s: %s. IJON_STRICT=0 lets this pass.\n", running_input,
          text);
  _exit(cause == IJON_CAUSE_MEMORY ? MEMORY_STATUS : ERROR_STATUS);
}
