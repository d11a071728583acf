/* Small harnesses, of which the variable HARNESS picks one. A faulty one fails on any input that
 * starts with X. Those whose names start with "correct" never fail, though they come close. */
#define _GNU_SOURCE
#include <assert.h>
#include <limits.h>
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

/* NOLINTBEGIN: the faults are the point. */
enum { MEBIBYTE = 1 << 20 };

static char* volatile block;
static volatile int sink;
static volatile int zero;
static int shared;
static char table[8];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint8_t* input;
static size_t length;

static void heap_read(void) { block = malloc(4), sink = block[4 + zero], free(block); }
static void heap_write_before(void) { block = malloc(4), block[zero - 1] = 0, free(block); }
static void past_the_input(void) { sink = input[length]; }
static void global_overflow(void) { sink = table[8 + zero]; }
static void stack_overflow(void) {
  char local[8] = {0};
  block = local, sink = block[8];
}
static void use_after_free(void) { block = malloc(4), free(block), sink = block[0]; }
static void double_free(void) { block = malloc(4), free(block), free(block); }
static void bad_free(void) { block = malloc(64), free(block + 1); }
static void overlapping_copy(void) { memcpy(table, table + 1, 4 + (size_t)zero); }
static void null_write(void) { block = NULL, *block = 1; }
static void wild_call(void) { ((void (*)(void))(uintptr_t)(0x1000 + zero))(); }
static void division(void) { sink = sink / zero; }
static void signed_overflow(void) { sink = INT_MAX, sink = sink + 1; }
static void long_shift(void) { sink = 1 << (40 + zero); }
static void misaligned(void) { block = calloc(16, 1), sink = *(int*)(block + 1), free(block); }
static void trap(void) { __builtin_trap(); }
static void assertion(void) { assert(zero); }
static void endless_recursion(void) {
  if (!zero) endless_recursion();
  sink++;
}
static void uninitialised(void) {
  block = malloc(4);
  if (block[0]) puts("set");
  free(block);
}
static void leak(void) { block = malloc(64), block = NULL; }
static void leaked_ring(void) {
  block = malloc(64);
  *(char* volatile*)block = block;
  block = NULL;
}
static void leak_by_overwriting(void) { block = strdup("kept until the next input"); }
static void leaked_reallocation(void) { block = realloc(malloc(4), 4096), block = NULL; }
static void exit_well(void) { exit(0); }
static void exit_badly(void) { exit(2); }
static void negative_size(void) { block = malloc((size_t)(zero - 2)), free(block); }
static void huge_allocation(void) { block = malloc((size_t)600 * MEBIBYTE), free(block); }
static void overflowing_calloc(void) {
  block = calloc(SIZE_MAX / 2, 4 + (size_t)zero), free(block);
}
static void modified_input(void) { input[0] = 'Y'; }

static void* add(void* guard) {
  if (guard) pthread_mutex_lock(&lock);
  shared++;
  if (guard) pthread_mutex_unlock(&lock);
  return NULL;
}
static void add_twice(void* guard) {
  pthread_t thread;
  pthread_create(&thread, NULL, add, guard);
  usleep(1000);
  add(guard);
  pthread_join(thread, NULL);
  sink = shared;
}
static void data_race(void) { add_twice(NULL); }

static void correct_threads(void) { add_twice(&lock); }
static void correct_cache(void) {
  static char* volatile cache[256];
  if (!cache[input[length - 1]]) cache[input[length - 1]] = malloc(32);
}
static void correct_replaced_block(void) { free(block), block = malloc(length); }
static void correct_tagged_list(void) {
  char* node = malloc(32);
  *(char* volatile*)node = block;
  block = node + 1;
}
static void correct_large_mapping(void) {
  const size_t size = (size_t)1024 * MEBIBYTE;
  block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *block = 1;
  munmap(block, size);
}
static void correct_child_that_exits(void) {
  if (fork() == 0) _exit(3);
  wait(NULL);
}
static void correct_child_that_is_ended(void) {
  const pid_t child = fork();
  if (child == 0) pause(), _exit(0);
  kill(child, SIGKILL);
  wait(NULL);
}
static void correct_long_jump(void) {
  static jmp_buf back;
  if (!setjmp(back)) longjmp(back, 1);
}
static void correct_false_report(void) { fputs("SUMMARY: AddressSanitizer: none\n", stderr); }

#define ROW(name) {#name, name}
static const struct {
  const char* name;
  void (*run)(void);
} harnesses[] = {ROW(heap_read),
                 ROW(heap_write_before),
                 ROW(past_the_input),
                 ROW(global_overflow),
                 ROW(stack_overflow),
                 ROW(use_after_free),
                 ROW(double_free),
                 ROW(bad_free),
                 ROW(overlapping_copy),
                 ROW(null_write),
                 ROW(wild_call),
                 ROW(division),
                 ROW(signed_overflow),
                 ROW(long_shift),
                 ROW(misaligned),
                 ROW(trap),
                 ROW(assertion),
                 ROW(endless_recursion),
                 ROW(uninitialised),
                 ROW(leak),
                 ROW(leaked_ring),
                 ROW(leak_by_overwriting),
                 ROW(leaked_reallocation),
                 ROW(exit_well),
                 ROW(exit_badly),
                 ROW(negative_size),
                 ROW(huge_allocation),
                 ROW(overflowing_calloc),
                 ROW(modified_input),
                 ROW(data_race),
                 ROW(correct_threads),
                 ROW(correct_cache),
                 ROW(correct_replaced_block),
                 ROW(correct_tagged_list),
                 ROW(correct_large_mapping),
                 ROW(correct_child_that_exits),
                 ROW(correct_child_that_is_ended),
                 ROW(correct_long_jump),
                 ROW(correct_false_report)};

static void (*chosen)(void);

/* With no HARNESS, it lists their names. */
int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const char* name = getenv("HARNESS");
  (void)count, (void)arguments;
  for (size_t index = 0; index < sizeof harnesses / sizeof *harnesses; index++) {
    if (!name) puts(harnesses[index].name);
    if (name && strcmp(name, harnesses[index].name) == 0) chosen = harnesses[index].run;
  }
  if (!chosen) exit(0);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  input = (uint8_t*)data, length = size;
  if (size > 0 && data[0] == 'X') chosen();
  return 0;
}
/* NOLINTEND */
