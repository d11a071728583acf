/* A gate of eight bytes that coverage and comparisons say nothing about, until all are right.
 * With GATE_ABORTS in the environment, what lies behind it is a crash. */
#include <ijon.h>
#include <stdint.h>
#include <stdlib.h>

enum { LENGTH = 8 };

char key[] = "sesame!!"; /* not a constant, which would be found among the program's strings */
static uint8_t is_right[LENGTH][256];
static volatile unsigned visits;

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  (void)argc, (void)argv;
  for (int place = 0; place < LENGTH; place++) is_right[place][(uint8_t)key[place]] = 1;
  return 0;
}

/* It has no edges and no probes, so an automatic annotation cannot see the count. */
__attribute__((noinline, no_sanitize("coverage"))) static int opens(const uint8_t* data) {
  unsigned matched = 0, unbroken = 1;
  for (int place = 0; place < LENGTH; place++) {
    unbroken &= is_right[place][data[place]];
    matched += unbroken;
  }
  IJON_MAX(matched);
  return matched == LENGTH;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < LENGTH) return 0;
  if (opens(data)) {
    if (getenv("GATE_ABORTS")) abort();
    visits++;
  }
  return 0;
}
