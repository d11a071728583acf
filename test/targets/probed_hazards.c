/* Programs that a probe could disturb. The tests name lines by the comments at their ends. */
#define _GNU_SOURCE
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct counter {
  long count;
};

static struct counter counter;
static struct counter* volatile followed = &counter;
static volatile long rounds;
static volatile long sink;
static double level;

__attribute__((noinline)) static void spin(const struct counter* seen, long most) {
  for (long round = 0; round < most; round++) { /* spin */
    rounds = round;
    sink = (long)(intptr_t)seen;
  }
}

static void* spin_on(void* unused) {
  spin(followed, INT32_MAX);
  return unused;
}

static void* spin_once(void* unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  spin(followed, sink % 2 + 2);
  return unused;
}

static void abort_beside_a_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, spin_on, NULL);
  while (rounds == 0) usleep(1);
  abort();
}

static void dangle(void) {
  if (followed == &counter) followed = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void dangle_in_a_thread(void) {
  pthread_t thread;
  dangle();
  pthread_create(&thread, NULL, spin_once, NULL);
  pthread_join(thread, NULL);
}

static void dangle_with_a_handler(void) {
  signal(SIGSEGV, _exit);
  dangle();
  spin_once(NULL);
}

__attribute__((noinline)) static void raise_level(void) {
  level = 1e300;
  sink = 0;
} /* level's end */

static void trap_floating_point(void) {
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_OVERFLOW);
  raise_level();
  if (fetestexcept(FE_ALL_EXCEPT) || fegetexcept() != FE_OVERFLOW || level == 0) abort();
  fedisableexcept(FE_OVERFLOW);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static void (*volatile const hazards[])(void) = {abort_beside_a_thread, dangle_in_a_thread,
                                                   dangle_with_a_handler, trap_floating_point};
  (void)data, (void)size;
#ifdef TRIGGER
  /* One real crash for each time that the file is made. */
  if (unlink(TRIGGER) != 0) return 0;
#endif
#ifndef HAZARD
#define HAZARD 0
#endif
  hazards[HAZARD]();
  return 0;
}
