/* The program of test/bench/verdicts. On the input "X" it does what its variables say. Macros
 * choose how it takes its input. A handler that does not recover says "crash handler". */
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, BLOCK = 1 << 20 };

static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
static struct sigaction earlier[NSIG];
static sigjmp_buf recovery;
static volatile int sink, zero, can_recover;
static char* volatile block;

static int is(const char* variable, const char* value) {
  const char* given = getenv(variable);
  return given && strcmp(given, value) == 0;
}

static void handle(int number) {
  if (is("HANDLER", "mend") && mprotect(block, PAGE, PROT_READ | PROT_WRITE) == 0) return;
  if (is("HANDLER", "jump") && can_recover) siglongjmp(recovery, 1);
  sink = (int)write(STDERR_FILENO, "crash handler\n", 14);
  if (is("HANDLER", "exit")) exit(1);
  if (is("HANDLER", "exit_0")) _exit(0);
  if (is("HANDLER", "_exit")) _exit(2);
  if (is("HANDLER", "_Exit")) _Exit(2);
  if (is("HANDLER", "quick_exit")) quick_exit(2);
  if (is("HANDLER", "abort")) signal(SIGABRT, SIG_DFL), abort();
  if (is("HANDLER", "chain")) {
    sigaction(number, &earlier[number], NULL);
    return;
  }
  signal(number, SIG_DFL);
  raise(number);
}

static void set_handlers(void) {
  static int is_set;
  if (is_set++ || !getenv("HANDLER") || is("HANDLER", "none")) return;
  struct sigaction action = {.sa_handler = handle};
  if (is("HANDLER", "raise_at_once")) action.sa_flags = SA_NODEFER | SA_RESETHAND;
  for (size_t index = 0; index < sizeof signals / sizeof *signals; index++)
    sigaction(signals[index], &action, &earlier[signals[index]]);
}

__attribute__((constructor)) static void set_handlers_early(void) {
  if (is("WHEN", "early")) set_handlers();
}

__attribute__((noinline)) static int recur(volatile char* outer) {
  volatile char frame[256] = {0};
  return zero ? 0 : recur(frame) + frame[0] + outer[0];
}

/* What lies beside a block differs between builds, so only the distance to the first page that is
 * missing can be compared. The overrun ends at a page that has been taken away. */
static void overrun(int direction) {
  const long size = atol(getenv("OVERRUN"));
  const long length = BLOCK + 2 * (size + PAGE - 1) / PAGE * PAGE + 2 * PAGE;
  char* start = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char* edge = direction > 0 ? start + length - PAGE : start;
  mprotect(edge, PAGE, PROT_NONE);
  volatile char* at = direction > 0 ? edge - size : edge + PAGE + size - 1;
  for (long left = size + 1; left > 0; left--, at += direction) *at = 7;
}

static void commit_fault(void) {
  if (is("FAULT", "null")) *(volatile int*)(intptr_t)(zero + 8) = 1;
  if (is("FAULT", "overrun")) overrun(1);
  if (is("FAULT", "underrun")) overrun(-1);
  if (is("FAULT", "abort")) abort();
  assert(!is("FAULT", "assert"));
  if (is("FAULT", "divide")) sink = (sink + 7) / zero;
  if (is("FAULT", "trap")) __builtin_trap();
  if (is("FAULT", "recursion")) sink = recur("");
  if (is("FAULT", "wild_call")) ((void (*)(void))(intptr_t)(zero + 64))();
  if (is("FAULT", "double_free")) block = malloc(8), free(block), free(block);
  if (is("FAULT", "truncated_file"))
    sink = *(volatile int*)mmap(NULL, PAGE, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
  if (is("FAULT", "protected_page")) {
    block = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char*)block = 1;
    munmap(block, PAGE);
  }
}

static void* act(void* unused) {
  sigset_t all;
  sigfillset(&all);
  if (is("PLACE", "blocked_thread")) pthread_sigmask(SIG_BLOCK, &all, NULL);
  can_recover = 1;
  if (sigsetjmp(recovery, 1) == 0) commit_fault();
  can_recover = 0;
  return unused;
}

static void take(int letter) {
  set_handlers();
  if (letter != 'X') return;
  if (is("PLACE", "thread") || is("PLACE", "blocked_thread")) {
    pthread_t thread;
    pthread_create(&thread, NULL, act, NULL);
    pthread_join(thread, NULL);
  } else if (is("PLACE", "child")) {
    int status = 0;
    if (fork() == 0) act(NULL), _exit(0);
    wait(&status);
    if (status != 0) sink = (int)write(STDERR_FILENO, "crash handler\n", 14);
  } else {
    act(NULL);
  }
}

#ifdef HARNESS
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  take(size ? data[0] : 0);
  return 0;
}
#endif

#if !defined(HARNESS) || !defined(IJON_COMPILER)
int main(int count, char** arguments) {
#if defined(DEFER) && defined(IJON_COMPILER)
  __AFL_INIT();
#endif
#if defined(LOOP) && defined(IJON_COMPILER)
  while (__AFL_LOOP(100))
#endif
  {
    FILE* input = count > 1 ? fopen(arguments[1], "r") : stdin;
    take(getc(input));
    if (count > 1) fclose(input);
  }
  return 0;
}
#endif
