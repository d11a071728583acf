/* State in an array, changed through a table of functions: three geared dials must come to rest on
 * a combination. A dial that passes a notch throws all of them back. */
#include <ijon.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef LEVEL
#define LEVEL 1
#endif

enum { DIALS = 3, MARKS = 24 };

typedef struct {
  int dial[DIALS];
} Lock;

static uint8_t keeps[MARKS + 1][MARKS + 1][MARKS + 1], opens[MARKS + 1][MARKS + 1][MARKS + 1];

/* The marks that hold form one winding path, from all zeros to the combination. */
int LLVMFuzzerInitialize(int* argc, char*** argv) {
  (void)argc, (void)argv;
  int at[DIALS] = {0};
  for (uint32_t rng = LEVEL; at[0] + at[1] + at[2] < DIALS * (MARKS - 1);) {
    rng = rng * 214013u + 2531011u;
    int* turned = &at[(rng >> 16) % DIALS];
    *turned += *turned < MARKS - 1;
    keeps[at[0]][at[1]][at[2]] = 1;
  }
  opens[at[0]][at[1]][at[2]] = 1;
  return 0;
}

static void turn_first(Lock* lock) { lock->dial[0]++; }
static void turn_second(Lock* lock) { lock->dial[1]++; }
static void turn_third(Lock* lock) { lock->dial[2]++; }

static void settle(Lock* lock) {
  const int keep = keeps[lock->dial[0]][lock->dial[1]][lock->dial[2]];
  for (int i = 0; i < DIALS; i++) lock->dial[i] *= keep;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static void (*const turns[DIALS])(Lock*) = {turn_first, turn_second, turn_third};
  Lock lock = {{0}};
  for (size_t i = 0; i < size; i++) {
    turns[data[i] % DIALS](&lock);
    settle(&lock);
    IJON_SET(lock.dial[0], lock.dial[1], lock.dial[2]);
  }
  if (opens[lock.dial[0]][lock.dial[1]][lock.dial[2]]) abort();
  return 0;
}
