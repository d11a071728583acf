/* A small interpreter with one branch of each kind that advice can get wrong. A comment names each
 * for the test. It prints what it did, so that a patched copy can be compared with it. */
#include <assert.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
#define SAY(text) (puts(text), puts(""))

enum Order { PUSH = 1, POP, SWAP = 0x51ee7a11, HALT = 0x7e57ab1e };

typedef struct Machine Machine;
struct Machine {
  int depth, column, is_strict, width;
  uint32_t sum;
  const char* name;
  void (*on_error)(Machine*, const char*);
  void (*rare_step)(Machine*, const uint8_t*, size_t);
};

void set_strict(Machine* machine, int is_strict) { machine->is_strict = is_strict; }

APART void set_width(Machine* machine, int columns) { machine->width = columns; }

static inline void release(char* text) {
  if (text) SAY(text), free(text); /* copies */
}

APART static uint32_t mix(Machine* machine, uint32_t word) {
  machine->column++;
  return (word ^ word >> 13) * 0x9e3779b1U ^ word >> 7;
}

static void dump(Machine* machine, const uint8_t* data, size_t size) {
  for (size_t at = 0; at < size; at++) {
    if (data[at] == 'a') SAY("a");
    if (data[at] == 'b') SAY("b");
    if (data[at] == 'c') SAY("c");
    if (data[at] == 'd') machine->depth = 0, SAY("d");
  }
}

APART static void obey(Machine* machine, enum Order order) {
  switch (order) /* cases */
  {
    case PUSH: SAY("push"); break;
    case POP: machine->column += printf("pop\n"); break;
    case SWAP: SAY("swap"); break;
    case HALT: fflush(stdout); break;
  }
}

APART static void step(Machine* machine, const uint8_t* data, size_t size) {
  for (size_t at = 0; at < size; at++) { /* loop */
    machine->depth = data[at] == (at * 7 & 15) + 'A' ? machine->depth + 1 : 0;
    if (machine->depth > 24) SAY("deep"); /* bound */
  }
  if (size > 3)
    if (machine->sum == 0x1badc0de) SAY("unbraced"); /* unbraced */
  if (size == 2)
    SAY("two");
  else if (mix(machine, machine->sum) == 0x600dcafe) /* call */
    SAY("mixed");
  else if (machine->name && (machine->sum ^ (uint8_t)machine->name[0]) == 0x5ca1ab1e) /* guarded */
    SAY("named");
  machine->column++;
}

APART static void finish(Machine* machine, const uint8_t* data, size_t size) {
  if (machine->is_strict) SAY("strict");                                   /* option */
  if (machine->width > 80) SAY("wide");                                    /* argument */
  if (machine->on_error) machine->on_error(machine, "never");              /* callback */
  if (machine->column >= INT_MAX - 1) SAY("overflow");                     /* overflow */
  assert(machine->depth >= 0);                                             /* assertion */
  if (machine->sum == 0x0ddba115) machine->rare_step(machine, data, size); /* pointer */
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Machine* machine = calloc(1, sizeof *machine);
  if (!machine) return SAY("no memory"); /* allocation */
  machine->rare_step = dump;
  set_width(machine, 72);
  for (size_t at = 0; at < size; at++) machine->sum = mix(machine, machine->sum + data[at]);
  if (size % 3 == 1) machine->name = (const char*)data;
  char* volatile none = NULL;
  char* volatile some = strdup("some");
  release(none);
  release(some);
  obey(machine, size < 3 ? (enum Order)size : (enum Order)machine->sum);
  step(machine, data, size);
  finish(machine, data, size);
  printf("%d %d\n", machine->depth, machine->column);
  free(machine);
  return 0;
}
