/* Probes: dormant places in the code, at which ijond can have an annotation evaluated with no
 * rebuild. Include this through protocol.h.
 *
 * The compiler pass (instrument/pass/) gives each probe a 16-bit switch. While that is 0, the probe
 * costs one test. Otherwise it calls the shim with the switch and its operands, which are 64-bit
 * values and addresses. Each object file is a unit, with a table that says which variables can be
 * read through those operands; instrument/pass/table.h gives its format.
 *
 * ijond compiles an annotation into an order for each probe that it concerns, and raises `serial`.
 * Before the next run the shim sets the switches to match. */
#ifndef IJON_PROTOCOL_PROBES_H
#define IJON_PROTOCOL_PROBES_H

#include <stdint.h>

enum {
  IJON_MOST_OPERANDS = 16, /* of a probe */
  IJON_MOST_ORDERS = 0xffff,
  IJON_MOST_STEPS = 1 << 18,
  IJON_STACK_DEPTH = 16,
  IJON_PROBE_TABLE_BYTES = 1 << 26,
  /* An order's records have this number and above as their site, which no site of ijon.h has. */
  IJON_FIRST_PROBE_SITE = 1 << 16
};

/* What a step does to a stack of 64-bit words. */
enum ijon_operation {
  /* These push a word. The last three take `bits` bits from bit `shift` on, and widen them as
   * `type` says. */
  IJON_PUSH_NUMBER,
  IJON_PUSH_OPERAND, /* operand `source` */
  IJON_PUSH_MEMORY,  /* what lies `number` bytes past the address in that operand */
  IJON_PUSH_GLOBAL,  /* the same for the unit's global `source` */

  /* These replace the top word. */
  IJON_TO_REAL, /* from `type` */
  IJON_TO_INTEGER,
  IJON_LOAD,    /* by what lies `number` bytes past it, as for IJON_PUSH_MEMORY */
  IJON_REQUIRE, /* by 0. If it was 0, the expression cannot be read */
  IJON_COARSEN, /* as ijon_coarse does with `bits` */
  IJON_NARROW,  /* to `bits` bits, widened as `type` says */
  /* By the last `bits` bytes of the history of site `source`, to which each word adds one. */
  IJON_REMEMBER,

  /* These replace the top two, which are both of `type`. A division by zero gives 0. */
  IJON_ADD,
  IJON_SUBTRACT,
  IJON_MULTIPLY,
  IJON_DIVIDE,
  IJON_LESS,
  IJON_EQUAL,
  IJON_REMAINDER,
  IJON_AND,
  IJON_OR,
  IJON_XOR,
  IJON_SHIFT_LEFT,
  IJON_SHIFT_RIGHT,
  IJON_HASH,        /* as ijon_hashint */
  IJON_MEASURE_GAP, /* as ijon_gap does with `bits`. The top word is of the type `shift` */

  /* Takes three words, and records them as an annotation does its arguments. `bits` is its kind,
   * `shift` its types, `source` its site and `number` its id. */
  IJON_NOTE,
  /* Takes one word, and counts it in a record whose site is `source` and whose value is the word.
   * A value that cannot be read is left out. */
  IJON_WATCH
};

struct ijon_step {
  uint8_t operation;
  uint8_t type; /* an ijon_type */
  uint8_t shift;
  uint8_t bits;
  uint32_t source;
  uint64_t number;
};

struct ijon_order {
  uint64_t unit;
  uint32_t probe; /* its index in the unit */
  uint32_t first_step;
  uint16_t step_count;
  uint8_t operand_count;
  uint8_t unused;
  uint32_t most_hits; /* in a run, after which it does nothing */
};

/* In `tables`, this is followed by the unit's table and by zeros up to a multiple of eight. */
struct ijon_unit_header {
  uint64_t id;
  uint64_t size;
};

struct ijon_probes {
  /* From ijond. */
  uint32_t wants_tables; /* fixed before the target starts */
  uint32_t serial;
  uint32_t order_count;

  /* From the shim. */
  uint32_t table_bytes;
  uint32_t lost_tables; /* some did not fit */
  uint32_t unused;

  struct ijon_order orders[IJON_MOST_ORDERS]; /* sorted by unit and probe */
  struct ijon_step steps[IJON_MOST_STEPS];
  uint8_t tables[IJON_PROBE_TABLE_BYTES];
};

/* What an object file passes to the shim as it loads. This one is in the program's own memory. */
struct ijon_unit {
  uint64_t id;
  uint32_t probe_count;
  uint32_t global_count;
  uint32_t table_size;
  uint32_t is_awake; /* for the shim, as is `next` */
  uint16_t* switches;
  const void* const* globals;
  const char* table;
  struct ijon_unit* next;
};

#endif
