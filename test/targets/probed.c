/* State in several styles, with no annotation. The tests name lines by the comments at their ends.
 */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum mode { IDLE, BUSY, DONE };

struct machine {
  enum mode mode;
  int level;
  unsigned flag : 1, small : 3;
  struct {
    short x;
    float speed;
  } position;
  uint8_t dials[3];
};

static long total;
static volatile long sink;

__attribute__((noinline)) static void step(struct machine* machine, uint8_t command) {
  machine->level -= command;
  machine->small = command;
  machine->mode = command > 2 ? DONE : BUSY;
  machine->position.x += 2;
  machine->position.speed += 0.5F;
  machine->dials[command % 3]++;
  total += 1000;
} /* step's end */

/* The program never follows this pointer, so a probe must not make a fault of it. */
__attribute__((noinline)) static void pass_by(const struct machine* gone, size_t size) {
  for (size_t round = 0; round < size; round++) { /* dangling */
    total += (long)round;
    sink = (long)(intptr_t)gone;
  }
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  struct machine machine = {0};
  int sum = 0;
  total = 0;
  for (size_t at = 0; at < size; at++) { /* loop */
    sum += data[at] & 3;
    step(&machine, data[at] & 3); /* no probe */
  }
  sink = sum + machine.level + total;
#ifdef DANGLING
  static struct machine* volatile gone;
  if (!gone) gone = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pass_by(gone, size);
#else
  (void)pass_by;
#endif
  return 0;
}
