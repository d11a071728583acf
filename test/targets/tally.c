/* Yields finds for both queues at a steady rate. Only the inputs "crash" and "hang" fail, and no
 * search finds those. */
#include <ijon.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef CELLS
#define CELLS 300
#endif

/* The words themselves would be tokens for the search. */
#define CRASH_DIGEST 0xdfc602dade74e7fcU
#define HANG_DIGEST 0x542347697ee57f55U

static uint64_t digest(const void* bytes, size_t size) {
  uint64_t hash = 1;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t*)bytes)[i]) * 0x100000001b3;
  return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const uint64_t hash = digest(data, size < 8 ? size : 8);
  IJON_SET(hash % CELLS);
  IJON_MAX(hash % 3, hash * 0x9e3779b97f4a7c15);
  if (hash == CRASH_DIGEST) abort();
  if (hash == HANG_DIGEST) sleep(1000);
  return 0;
}
