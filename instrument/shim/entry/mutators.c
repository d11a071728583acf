#include "shim/entry/mutators.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/choices.h"
#include "shim/base/segment.h"
#include "shim/base/visibility.h"
#include "shim/faults/msan.h"
#include "shim/running/server.h"

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed)
    __attribute__((weak));
size_t LLVMFuzzerCustomCrossOver(const uint8_t* a, size_t a_size, const uint8_t* b, size_t b_size,
                                 uint8_t* out, size_t max_size, unsigned seed)
    __attribute__((weak));

/* In a mutation order, the parent and the partner come before the tokens. */
enum { FIRST_TOKEN = 2 };

enum {
  /* Bytes that one edit erases or copies, at most. */
  MOST_BLOCK_BYTES = 16,
  /* Random bytes that one edit puts in, at most. */
  MOST_FRESH_BYTES = 4,
  /* How far one edit moves a byte's value up or down, at most. */
  MOST_STEP = 16,
  /* Calls of the custom mutator for one input, at most. Fewer are more likely. */
  MOST_ROUNDS = 4,
  /* If a harness has both a mutator and a crossover, one input in this many is a crossover. */
  CROSSOVER_ODDS = 4,
  MUTATOR_ARGUMENTS = 4,
  CROSSOVER_ARGUMENTS = 7
};

/* LLVMFuzzerMutate picks one of these evenly. */
enum edit {
  FLIP_BIT,
  STEP_BYTE,
  SET_BYTE,
  ERASE_BLOCK,
  COPY_BLOCK,
  PUT_TOKEN,
  BECOME_TOKEN,
  PUT_FRESH_BYTES,
  EDIT_COUNT
};

static uint64_t random_state;

static size_t below(size_t bound) { return ijon_simple_hash(++random_state) % bound; }

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* Puts the bytes at a random offset, and returns the new size. It inserts them or overwrites with
 * them, by the toss of a coin if the sizes allow both. */
static size_t put(uint8_t* data, size_t size, size_t max_size, const uint8_t* bytes, size_t count) {
  if (size + count <= max_size && (size < count || below(2))) {
    const size_t at = below(size + 1);
    memmove(data + at + count, data + at, size - at);
    memcpy(data + at, bytes, count);
    return size + count;
  }
  count = smaller(count, size);
  memcpy(data + below(size - count + 1), bytes, count);
  return size;
}

/* Makes the token the whole of the data, which is often one field that a mutator has decoded. A
 * field that has no room to grow is a number, so it keeps its size and is filled with zeros. */
static size_t become(uint8_t* data, size_t size, size_t max_size, const uint8_t* bytes,
                     size_t count) {
  count = smaller(count, max_size);
  memset(data, 0, size);
  memcpy(data, bytes, count);
  return size == max_size && size <= sizeof(uint64_t) ? size : count;
}

static size_t mutate(uint8_t* data, size_t size, size_t max_size) {
  uint8_t bytes[MOST_BLOCK_BYTES];
  if (max_size == 0) return 0;
  size = smaller(size, max_size);
  const size_t given = ijon_is_served() ? ijon_segment->control.order.given : 0;
  const size_t at = size ? below(size) : 0;
  const size_t count = size ? 1 + below(smaller(size - at, sizeof bytes)) : 0;
  const size_t edit = size ? below(EDIT_COUNT) : below(2) ? BECOME_TOKEN : PUT_FRESH_BYTES;
  switch (edit) {
    case FLIP_BIT: data[at] ^= (uint8_t)(1U << below(8)); return size;
    case STEP_BYTE:
      data[at] = (uint8_t)(data[at] + below(2 * MOST_STEP + 1) - MOST_STEP);
      return size;
    case SET_BYTE: data[at] = (uint8_t)below(256); return size;
    case ERASE_BLOCK:
      if (count == size) break;
      memmove(data + at, data + at + count, size - at - count);
      return size - count;
    case COPY_BLOCK:
      memcpy(bytes, data + at, count);
      return put(data, size, max_size, bytes, count);
    case PUT_TOKEN:
    case BECOME_TOKEN:
      if (given > FIRST_TOKEN) {
        const struct ijon_input token =
            ijon_segment->inputs[FIRST_TOKEN + below(given - FIRST_TOKEN)];
        return (edit == PUT_TOKEN ? put : become)(data, size, max_size,
                                                  &ijon_segment->data[token.offset], token.size);
      }
      break;
    default: break;
  }
  const size_t fresh = smaller(1 + below(MOST_FRESH_BYTES), max_size);
  for (size_t index = 0; index < fresh; index++) bytes[index] = (uint8_t)below(256);
  return put(data, size, max_size, bytes, fresh);
}

IJON_EXPORT size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size) {
  size = mutate(data, size, max_size);
  ijon_mark_initialised(data, size);
  return size;
}

void ijon_announce_mutators(void) {
  if (LLVMFuzzerCustomMutator) ijon_segment->control.traits |= IJON_TRAIT_MUTATOR;
  if (LLVMFuzzerCustomCrossOver) ijon_segment->control.traits |= IJON_TRAIT_CROSSOVER;
}

/* Returns the size of the input that it made in `out`, or 0. */
static size_t make_one(uint8_t* out, size_t max_size) {
  struct ijon_input parent = ijon_segment->inputs[0];
  struct ijon_input partner = ijon_segment->inputs[1];
  const uint8_t* data = ijon_segment->data;
  parent.size = (uint32_t)ijon_plain_size(data + parent.offset, parent.size);
  partner.size = (uint32_t)ijon_plain_size(data + partner.offset, partner.size);
  ijon_mark_arguments_initialised(CROSSOVER_ARGUMENTS);
  if (LLVMFuzzerCustomCrossOver && (!LLVMFuzzerCustomMutator || below(CROSSOVER_ODDS) == 0))
    return LLVMFuzzerCustomCrossOver(data + parent.offset, parent.size, data + partner.offset,
                                     partner.size, out, max_size, (unsigned)below(UINT32_MAX));
  size_t size = smaller(parent.size, max_size);
  memcpy(out, data + parent.offset, size);
  for (size_t rounds = 1 + below(1 + below(MOST_ROUNDS)); rounds > 0; rounds--) {
    ijon_mark_arguments_initialised(MUTATOR_ARGUMENTS);
    size = LLVMFuzzerCustomMutator(out, size, max_size, (unsigned)below(UINT32_MAX));
    /* The mutator has declined, and must not be given the empty input that this would leave. */
    if (size == 0 || size > max_size) break;
  }
  return size;
}

void ijon_fill_mutation_order(void) {
  struct ijon_mutation_order* order = &ijon_segment->control.order;
  const struct ijon_input last = ijon_segment->inputs[order->given - 1];
  uint32_t offset = last.offset + last.size;
  uint8_t* out = malloc(order->max_size);
  random_state = (uint64_t)order->seed << 32;
  for (uint32_t tries = 0; tries < order->wanted; tries++) {
    const size_t size = make_one(out, order->max_size);
    if (size == 0 || size > order->max_size) continue;
    if (offset + size > order->data_capacity) break;
    memcpy(&ijon_segment->data[offset], out, size);
    ijon_mark_initialised(&ijon_segment->data[offset], size);
    ijon_segment->inputs[order->given + order->made++] =
        (struct ijon_input){offset, (uint32_t)size};
    offset += (uint32_t)size;
  }
  free(out);
}
