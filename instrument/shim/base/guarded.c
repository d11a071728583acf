#include "shim/base/guarded.h"

#include <sys/mman.h>

/* Wide enough that an overflow in strides, such as the rows of an image, does not step over it. */
enum { GUARD_BYTES = 1 << 20, ANONYMOUS = MAP_ANONYMOUS | MAP_NORESERVE };

static char* reserve(size_t size) {
  char* start = mmap(NULL, size + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | ANONYMOUS, -1, 0);
  return start == MAP_FAILED ? NULL : start + GUARD_BYTES;
}

void* ijon_map_guarded(size_t size, int sharing) {
  char* place = reserve(size);
  if (!place) return NULL;
  void* start = mmap(place, size, PROT_READ | PROT_WRITE, sharing | ANONYMOUS | MAP_FIXED, -1, 0);
  return start == MAP_FAILED ? NULL : start;
}

void* ijon_guard(void* mapping, size_t size) {
  char* place = reserve(size);
  const int how = MREMAP_MAYMOVE | MREMAP_FIXED;
  return place && mremap(mapping, size, size, how, place) != MAP_FAILED ? place : mapping;
}
