/* A harness for libFuzzer and for ijon alike. An input that starts with X has the fault that the
 * variable FAULT names, and none if that is unset. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MEBIBYTE = 1 << 20, LONGEST_ALLOWED = 8, HOARDED_BYTES = 20000, FATAL_CALL = 500 };

static const char* fault = "";
static char* volatile block;
static volatile int sink;
static int calls;

static int is_fault(const char* name) { return strcmp(fault, name) == 0; }

static __attribute__((noinline)) void fail(const uint8_t* data, size_t size) {
  if (is_fault("abort")) abort();
  if (is_fault("null")) sink = (unsigned char)*block;
  if (is_fault("overflow")) sink = data[size];
  if (is_fault("exit")) exit(3);
  if (is_fault("quit")) exit(0);
  if (is_fault("stall") && access("stalled", F_OK) != 0) {
    fclose(fopen("stalled", "w"));
    for (;;) pause();
  }
  if (is_fault("swell")) block = memset(malloc((size_t)50 * MEBIBYTE), 1, (size_t)50 * MEBIBYTE);
  if (is_fault("modify")) *(volatile uint8_t*)data = 'Y';
  if (is_fault("allocate")) block = malloc((size_t)200 * MEBIBYTE), free(block);
  if (is_fault("leak")) block = malloc(24), block = NULL;
  while (is_fault("hang")) pause();
  for (int left = 600; is_fault("grow"); usleep(1000))
    if (left > 0) left--, block = memset(malloc(MEBIBYTE), 1, MEBIBYTE);
}

static void say_farewell(void) { fputs(calls > 0 ? "farewell\n" : "", stderr); }

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  (void)count, (void)arguments;
  if (getenv("FAULT")) fault = getenv("FAULT");
  if (is_fault("farewell")) atexit(say_farewell);
  if (is_fault("last abort")) atexit(abort);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (++calls == FATAL_CALL && is_fault("late")) abort();
  if (is_fault("reject")) return -1;
  if (is_fault("hoard")) block = memset(malloc(HOARDED_BYTES), 1, HOARDED_BYTES), usleep(200);
  if (is_fault("empty") && size == 0) abort();
  if (is_fault("long") && size > LONGEST_ALLOWED) abort();
  for (size_t index = 0; is_fault("binary") && index < size; index++)
    if (data[index] > '~') abort();
  if (is_fault("token")) {
    /* A hash leaves no operand to copy, so only a dictionary leads here. */
    uint32_t hash = 0;
    for (size_t index = 0; index < size && index < 6; index++) hash = hash * 65599 + data[index];
    if (hash ==
        ((((('s' * 65599U + 'e') * 65599 + 's') * 65599 + 'a') * 65599 + 'm') * 65599 + 'e'))
      abort();
  }
  if (is_fault("talk")) puts("on stdout"), fputs("on stderr\n", stderr);
  if (size > 0 && data[0] == 'b') sink++;
  if (size > 0 && data[0] == 'X') fail(data, size);
  return 0;
}
