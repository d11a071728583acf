/* Inputs in memory. A harness, or a program that uses __AFL_FUZZ_TESTCASE_BUF, fetches each input
 * from the segment itself and says so with IJON_TRAIT_IN_MEMORY. This is the fastest way, so it is
 * inline. */
#ifndef IJON_SHIM_DELIVERY_MEMORY_H
#define IJON_SHIM_DELIVERY_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/choices.h"
#include "shim/base/segment.h"

/* Ask before each run: a program may first use its buffer when the fork server is already going. */
static inline bool ijon_takes_input_from_memory(void) {
  return ijon_segment->control.traits & IJON_TRAIT_IN_MEMORY;
}

/* The current run's input, without its choices. It lies in the segment, so give the program a copy.
 */
static inline const uint8_t* ijon_current_input(size_t* size) {
  const struct ijon_input input = ijon_segment->inputs[ijon_segment->control.done];
  *size = ijon_plain_size(&ijon_segment->data[input.offset], input.size);
  return &ijon_segment->data[input.offset];
}

#endif
