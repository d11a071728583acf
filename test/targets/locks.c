/* A harness that aborts behind a lock, which no edge and no comparison gives away. $LOCK names the
 * one annotation that does. */
#include <ijon.h>
#include <stdlib.h>
#include <string.h>

#include "hidden.h"

enum { PINS = 5 };

char key[] = "k3Y!z"; /* not a constant, which would be found among the program's strings */
static const uint64_t number_key = 0x5be0cd19137e2179U;
static volatile int sink;

struct attempt {
  char text[9];
  uint64_t number;
  int depth; /* the length of the right prefix */
};

__attribute__((noinline)) static void edge(void) { sink = 0; }

__attribute__((noinline)) static void edge_for(int depth) {
  static void* const volatile labels[] = {&&none, &&one, &&two, &&three, &&four, &&none};
  goto* labels[depth];
four:
  sink = 4;
three:
  sink = 3;
two:
  sink = 2;
one:
  sink = 1;
none:
  sink = 0;
}

HIDDEN void note_stack(void) { IJON_SET(IJON_HASH_STACK(0)), sink = 0; }

/* Each returns whether the lock is open. */
#define LOCK(name, annotation)                \
  HIDDEN int name(const struct attempt* it) { \
    annotation;                               \
    return it->depth == PINS;                 \
  }
#define NUMBER_LOCK(name, annotation)         \
  HIDDEN int name(const struct attempt* it) { \
    annotation;                               \
    return it->number == number_key;          \
  }
#define EACH_PIN for (int pin = 0; pin < it->depth; pin++)

LOCK(set, IJON_SET(it->depth))
LOCK(set_pair, IJON_SET(it->depth / 2, it->depth % 2))
LOCK(set_triple, IJON_SET(it->depth / 4, it->depth / 2 % 2, it->depth % 2))
LOCK(inc, EACH_PIN IJON_INC(0))
LOCK(max, IJON_MAX(it->depth))
LOCK(min, IJON_MIN(-0.5 * it->depth))
LOCK(max_at, IJON_MAX_AT(7, it->depth))
LOCK(min_at, IJON_MIN_AT(7, PINS - it->depth))
LOCK(stack_max, IJON_STACK_MAX(it->depth))
LOCK(stack_min, IJON_STACK_MIN(-it->depth))
LOCK(max_until, IJON_MAX_UNTIL(it->depth, PINS))
LOCK(state, (IJON_STATE(it->depth), edge()))
LOCK(state_set, (IJON_STATE_SET(it->depth), edge()))
LOCK(strdist, IJON_STRDIST(it->text, key))
LOCK(memdist, IJON_MEMDIST(it->text, key, PINS))
LOCK(hash_int, uint32_t hash = 0; EACH_PIN hash = IJON_HASH_INT(hash, 1); IJON_SET(hash))
LOCK(hash_str, IJON_SET(IJON_HASH_STR(0, key + it->depth)))
LOCK(hash_mem, IJON_SET(IJON_HASH_MEM(0, key, (size_t)it->depth)))
LOCK(disable, (IJON_DISABLE(), edge_for(it->depth)))
LOCK(enable, (IJON_DISABLE(), IJON_ENABLE(), edge_for(it->depth)))
NUMBER_LOCK(cmp, IJON_CMP(it->number, number_key))
NUMBER_LOCK(dist, IJON_DIST(it->number, number_key))
NUMBER_LOCK(bits, IJON_BITS(it->number ^ number_key))

HIDDEN int ctx(const struct attempt* it) {
  if (it->depth == 1) IJON_CTX(edge());
  if (it->depth == 2) IJON_CTX(edge());
  if (it->depth == 3) IJON_CTX(edge());
  if (it->depth == 4) IJON_CTX(edge());
  return it->depth == PINS;
}

HIDDEN int hash_stack(const struct attempt* it) {
  if (it->depth == 1) note_stack(), sink = 1;
  if (it->depth == 2) note_stack(), sink = 2;
  if (it->depth == 3) note_stack(), sink = 3;
  if (it->depth == 4) note_stack(), sink = 4;
  return it->depth == PINS;
}

static int (*lock)(const struct attempt*);

#define OFFER(name) \
  if (strcmp(getenv("LOCK"), #name) == 0) lock = name;

UNWATCHED int LLVMFuzzerInitialize(int* count, char*** arguments) {
  (void)count, (void)arguments;
  OFFER(set) OFFER(set_pair) OFFER(set_triple) OFFER(inc) OFFER(max) OFFER(min) OFFER(max_at);
  OFFER(min_at) OFFER(stack_max) OFFER(stack_min) OFFER(max_until) OFFER(state) OFFER(state_set);
  OFFER(strdist) OFFER(memdist) OFFER(hash_int) OFFER(hash_str) OFFER(hash_mem) OFFER(disable);
  OFFER(enable) OFFER(cmp) OFFER(dist) OFFER(bits) OFFER(ctx) OFFER(hash_stack);
  return 0;
}

UNWATCHED int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  struct attempt it = {0};
  memcpy(it.text, data, size < sizeof it.number ? size : sizeof it.number);
  memcpy(&it.number, it.text, sizeof it.number);
  while (it.depth < PINS && it.text[it.depth] == key[it.depth]) it.depth++;
  if (lock(&it)) abort();
  return 0;
}
