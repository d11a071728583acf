/* The object files that have probes, and which of their probes are awake. protocol/probes.h says
 * how ijond asks for that. */
#ifndef IJON_SHIM_PROBES_UNITS_H
#define IJON_SHIM_PROBES_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#include "shim/base/segment.h"
#include "shim/base/visibility.h"

/* What the code that the pass adds calls. `setting` is a probe's switch, which is the number of its
 * first order plus one, and the rest are its operands. */
IJON_EXPORT void ijon_shim_add_unit(struct ijon_unit* unit);
IJON_EXPORT void ijon_shim_remove_unit(const struct ijon_unit* unit);
IJON_EXPORT void ijon_shim_hit_probe(uint32_t setting, ...);
/* The same for a probe at the start of an object's life. Its operands are the address and size. */
IJON_EXPORT void ijon_shim_fill_object(uint32_t setting, ...);

#pragma GCC visibility push(hidden)

/* What this process keeps for each order. */
struct ijon_order_memory {
  const struct ijon_unit* unit;
  uint32_t run; /* in which it had `hits` */
  uint32_t hits;
};

extern struct ijon_order_memory ijon_order_memories[IJON_MOST_ORDERS];
extern uint32_t ijon_probe_run;    /* rises with each run */
extern uint32_t ijon_probe_serial; /* of the orders that the switches stand for */

void ijon_set_switches(void);
/* By the low half of its id. Null if it is not loaded. */
const struct ijon_unit* ijon_find_unit(uint32_t tag);

/* Call it before each run. It costs no call unless the orders have changed. */
static inline void ijon_prepare_probes(void) {
  ijon_probe_run++;
  if (__builtin_expect(ijon_segment->probes.serial != ijon_probe_serial, 0)) ijon_set_switches();
}

#pragma GCC visibility pop

#endif
