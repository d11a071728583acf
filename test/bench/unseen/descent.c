/* State in the arguments of a recursion: a tree in which one child of each node leads deeper, and
 * the others lead back towards the root. */
#include <ijon.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef LEVEL
#define LEVEL 1
#endif

enum { DEPTH = 48, CHILDREN = 16, MOST_STEPS = 400 };

static int8_t change[DEPTH][CHILDREN];

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  (void)argc, (void)argv;
  for (uint32_t depth = 0, rng = LEVEL; depth < DEPTH; depth++) {
    rng = rng * 134775813u + 1u;
    for (int child = 0; child < CHILDREN; child++)
      change[depth][child] = (int8_t)-((depth + 1) / 2);
    change[depth][rng >> 28] = 1;
  }
  return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): that is the puzzle */
static int descend(const uint8_t* next, const uint8_t* end, int depth) {
  IJON_MAX(depth);
  if (depth == DEPTH) abort();
  if (next == end) return depth;
  return descend(next + 1, end, depth + change[depth][*next % CHILDREN]);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  descend(data, data + (size < MOST_STEPS ? size : MOST_STEPS), 0);
  return 0;
}
