#include "shim/entry/quiet_faults.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
  ERROR_STATUS = 77,
  MEMORY_STATUS = 71,
  /* The default of ijond, and of libFuzzer. */
  DEFAULT_LIMIT_MEBIBYTES = 2048,
  STATUS_BITS = 0xff
};

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, size_t),
                                              void (*)(const volatile void*)) __attribute__((weak));
void __sanitizer_print_stack_trace(void) __attribute__((weak));

static pid_t watched_process;
static uint64_t memory_limit;
static uint64_t malloc_limit;
static const char* volatile running_input;

/* A child of the harness may exit, and so may the harness once its inputs have run. */
static const char* watched_input(void) {
  return running_input && watched_process == getpid() ? running_input : NULL;
}

/* Not fprintf: the caller may be inside malloc. */
static _Noreturn void fail(const char* what, int status) {
  const char* input = running_input;
  running_input = NULL;
  dprintf(STDERR_FILENO, "ijon: ERROR: %s: %s. IJON_STRICT=0 lets this pass.\n", input, what);
  _exit(status);
}

static void note_exit(int status, void* unused) {
  (void)unused;
  const char* input = watched_input();
  if (!input) return;
  fflush(NULL);
  if ((status & STATUS_BITS) == 0) fail("the harness called exit(0)", ERROR_STATUS);
  dprintf(STDERR_FILENO, "ijon: ERROR: %s: the harness called exit(%d).\n", input, status);
}

static void note_allocation(const volatile void* block, size_t size) {
  (void)block;
  if (size < malloc_limit || !watched_input()) return;
  if (__sanitizer_print_stack_trace) __sanitizer_print_stack_trace();
  fail("out of memory: one allocation is past IJON_MALLOC_LIMIT", MEMORY_STATUS);
}

/* A sanitizer takes its hooks only in pairs. */
static void note_free(const volatile void* block) { (void)block; }

static uint64_t limit_in(const char* variable, uint64_t otherwise) {
  const char* text = getenv(variable);
  return text ? (uint64_t)strtoull(text, NULL, 10) << 20 : otherwise;
}

static uint64_t peak_bytes(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return (uint64_t)usage.ru_maxrss * 1024;
}

void ijon_watch_quiet_faults(void) {
  if (getenv("IJON_STRICT")) return;
  watched_process = getpid();
  memory_limit = limit_in("IJON_MEMORY_LIMIT", (uint64_t)DEFAULT_LIMIT_MEBIBYTES << 20);
  malloc_limit = limit_in("IJON_MALLOC_LIMIT", memory_limit);
  on_exit(note_exit, NULL);
  if (malloc_limit != 0 && __sanitizer_install_malloc_and_free_hooks)
    __sanitizer_install_malloc_and_free_hooks(note_allocation, note_free);
}

/* Only the input's own growth counts, so that a large start or a long corpus fails no good one. */
void ijon_test_watched(const char* name, ijon_test_function* test, const uint8_t* input,
                       size_t size) {
  const uint64_t before = peak_bytes();
  running_input = name;
  test(input, size);
  if (watched_input() && memory_limit != 0 && peak_bytes() > before + memory_limit)
    fail("out of memory: its resident memory is past IJON_MEMORY_LIMIT", MEMORY_STATUS);
  running_input = NULL;
}

void ijon_note_modified_input(void) {
  if (watched_input()) fail("the harness wrote to its input, which is const", ERROR_STATUS);
}
