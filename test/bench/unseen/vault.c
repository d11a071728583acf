/* State in a global struct that several functions change: a walk through rooms with doors, whose
 * keys must be fetched from far corners in the right order. */
#include <ijon.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifndef LEVEL
#define LEVEL 1
#endif

enum { ROOMS = 200, EXITS = 6, KEYS = 3 };

static uint8_t leads_to[ROOMS][EXITS], key_in[ROOMS], lock_on[ROOMS];
static struct {
  uint8_t room, keys;
  unsigned moves;
} visitor;

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  (void)argc, (void)argv;
  uint32_t rng = LEVEL * 77;
  for (int room = 0; room < ROOMS - 1; room++) {
    for (int way = 0; way < EXITS; way++) {
      rng = rng * 1103515245u + 12345u;
      leads_to[room][way] = (uint8_t)((rng >> 16) % (uint32_t)(room + 1));
    }
    leads_to[room][(rng >> 9) % EXITS] = (uint8_t)(room + 1);
  }
  for (int key = 0; key < KEYS; key++) {
    key_in[40 + 50 * key] = (uint8_t)(1 << key);
    lock_on[60 + 50 * key] = (uint8_t)(1 << key);
  }
  return 0;
}

__attribute__((noinline)) static void walk(unsigned way) {
  const uint8_t next = leads_to[visitor.room][way];
  visitor.room = (lock_on[next] & ~visitor.keys) ? 0 : next;
  visitor.moves++;
}

__attribute__((noinline)) static void search_room(void) { visitor.keys |= key_in[visitor.room]; }

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  memset(&visitor, 0, sizeof visitor);
  while (size-- > 0) {
    const unsigned order = *data++ % 8;
    if (order < EXITS) walk(order);
    if (order == EXITS) search_room();
    IJON_SET(visitor.room, visitor.keys);
    if (visitor.room == ROOMS - 1) abort();
  }
  return 0;
}
