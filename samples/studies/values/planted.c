/* Judges the bugs' values, and wraps the harness. This file is built with no coverage and no
 * sanitizer, so that its comparisons give no engine a hint. */
#include "planted.h"

#include <fcntl.h>
#include <limits.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { BUG_COUNT = 40, MOST_BLOCKS = 4096, LARGEST_BLOCK = 2 << 20 };

/* The harness's own LLVMFuzzerTestOneInput, renamed by a macro. */
int planted_harness(const uint8_t* data, size_t size);

static const char* log_name;
static bool is_live;
static jmp_buf escape;
static void* blocks[MOST_BLOCKS];
static size_t block_count;

/* It runs first, since an engine may start to fuzz from a constructor of its own. */
__attribute__((constructor(101))) static void read_environment(void) {
  const char* live = getenv("PLANTED_LIVE");
  is_live = live && strcmp(live, "1") == 0;
  log_name = getenv("PLANTED_LOG");
}

/* In libpng's fixed point, where a result that does not fit is 0. */
static long reciprocal(long value) { return value < 5 ? 0 : (10000000000 + value / 2) / value; }

/* libraries.py and narrow_bugs.py say what a, b and c are for each bug. */
static bool does_harm(int bug, long a, long b, long c) {
  switch (bug) {
    case 1:
    case 2:
    case 3:
    case 7:
    case 8:
    case 16:
    case 19:
    case 24:
    case 25:
    case 29:
    case 38:
    case 39: return a >= b; /* an index, and the size of its array */
    case 4:
    case 9:
    case 12:
    case 13:
    case 17:
    case 23:
    case 26:
    case 31:
    case 33:
    case 34:
    case 36:
    case 40: return a + b > c; /* an offset, a length, and the size of their buffer */
    case 5: return reciprocal(a) - reciprocal(b) - reciprocal(c) < INT_MIN;
    case 6:
    case 15:
    case 20:
    case 22:
    case 27:
    case 32: return a == 0;           /* a divisor */
    case 10: return a >= 31 || a > b; /* the bits to take as an int, and those at hand */
    case 11:
    case 18:
    case 37: return a >= 32;              /* a shift */
    case 14: return a + b == 0x80000000L; /* a sum that is negated as an int */
    case 21:
    case 28:
    case 35: return a + b != (int)(a + b); /* a sum of ints */
    case 30: return a << b > INT_MAX;      /* an int, and its shift */
    default: abort();
  }
}

static void log_once(int bug) {
  static bool is_logged[BUG_COUNT + 1];
  if (is_logged[bug] || !log_name) return;
  is_logged[bug] = true;
  struct timespec now;
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now); /* under ijon, libc's clock is virtual */
  const int file = open(log_name, O_WRONLY | O_APPEND | O_CREAT, 0644);
  /* A find that is lost in silence would pass for a weakness of the engine. */
  if (dprintf(file, "%d %ld.%09ld\n", bug, (long)now.tv_sec, now.tv_nsec) < 0) abort();
  close(file);
}

void planted(int bug, long a, long b, long c) {
  if (!does_harm(bug, a, b, c)) return;
  log_once(bug);
  if (!is_live) longjmp(escape, 1);
}

/* Macros send the libraries' allocations here, so that what a jump leaves behind can be freed. */
static bool has_room(size_t size) { return size <= LARGEST_BLOCK && block_count < MOST_BLOCKS; }

static void* remember(void* block) {
  if (block) blocks[block_count++] = block;
  return block;
}

static void forget(const void* block) {
  for (size_t index = block ? block_count : 0; index-- > 0;) {
    if (blocks[index] != block) continue;
    blocks[index] = blocks[--block_count];
    return;
  }
}

void* planted_malloc(size_t size) { return has_room(size) ? remember(malloc(size)) : NULL; }

void* planted_calloc(size_t count, size_t size) {
  return has_room(count * size) ? remember(calloc(count, size)) : NULL;
}

void* planted_realloc(void* block, size_t size) {
  if (!has_room(size)) return NULL;
  forget(block);
  return remember(realloc(block, size));
}

void planted_free(void* block) {
  forget(block);
  free(block);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (!setjmp(escape)) planted_harness(data, size);
  while (block_count > 0) free(blocks[--block_count]);
  return 0;
}
