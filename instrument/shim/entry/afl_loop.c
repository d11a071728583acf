/* What __AFL_LOOP and the __AFL_FUZZ_TESTCASE macros call. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "shim/base/guarded.h"
#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/base/visibility.h"
#include "shim/delivery/memory.h"
#include "shim/entry/earlier.h"
#include "shim/faults/msan.h"
#include "shim/running/persistent.h"
#include "shim/running/server.h"
#include "shim/world/world.h"

/* The longest input. Only the pages that an input touches take up memory. */
enum { BUFFER_BYTES = 64 << 20 };

static unsigned char* buffer;
static size_t length;
static bool is_loaded;

static void load_input(void) {
  if (ijon_is_served()) {
    const uint8_t* input = ijon_current_input(&length);
    memcpy(buffer, input, length);
  } else {
    ssize_t got;
    length = 0;
    while ((got = read(STDIN_FILENO, buffer + length, BUFFER_BYTES - length)) > 0)
      length += (size_t)got;
  }
  ijon_mark_initialised(buffer, length);
  is_loaded = true;
}

/* Harnesses keep this pointer, so it never changes. */
IJON_EXPORT unsigned char* ijon_afl_buffer(void) {
  if (!buffer) {
    buffer = ijon_map_guarded(BUFFER_BYTES + 1, MAP_PRIVATE);
    if (ijon_segment) ijon_segment->control.traits |= IJON_TRAIT_IN_MEMORY;
  }
  return buffer;
}

IJON_EXPORT unsigned ijon_afl_length(void) {
  ijon_afl_buffer();
  if (!is_loaded) load_input();
  return (unsigned)length;
}

static bool begin_pass_by_hand(bool is_first) {
  if (is_first) ijon_keep_world();
  if (!ijon_deliver_by_hand()) return false;
  /* A program may have taken its input before the loop, and stdin then has no more of it. */
  if (is_first && !ijon_is_persistent) return true;
  is_loaded = false;
  if (buffer) load_input();
  return true;
}

/* In a program that was started by hand, the loop runs once, after any inputs of IJON_EARLIER.
 * Under ijond it runs `limit` times, and then the program ends and a new child takes over. */
IJON_EXPORT int ijon_afl_loop(unsigned limit) {
  static unsigned passes;
  ijon_serve();
  if (!ijon_is_served()) return begin_pass_by_hand(passes++ == 0);
  if (passes == 0) {
    ijon_become_persistent();
  } else {
    if (ijon_segment->control.phase == IJON_PHASE_IDLE) return 0;
    ijon_end_persistent_run();
    if (passes == limit) return 0;
    ijon_begin_persistent_run();
  }
  passes++;
  is_loaded = false;
  if (buffer) load_input();
  return 1;
}
