/* With -DDIGEST, a harness prints a hash of all that the library gave it for each input. */
#ifndef DIGEST_H
#define DIGEST_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef DIGEST
static inline void digest(const void* bytes, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at++) hash = hash * 1000003 + ((const uint8_t*)bytes)[at];
  printf("%llx\n", (unsigned long long)hash);
}
#else
static inline void digest(const void* bytes, size_t size) { (void)bytes, (void)size; }
#endif

#endif
