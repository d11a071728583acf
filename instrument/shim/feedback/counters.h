/* Edge counters: one byte in the segment for each edge. clang's inline counters are mapped onto
 * those bytes, so that they cost no call and outlast a crash. */
#ifndef IJON_SHIM_FEEDBACK_COUNTERS_H
#define IJON_SHIM_FEEDBACK_COUNTERS_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Appends the run's edges to the segment's list, and clears their counters. If the run has used a
 * virtual state with inline counters, the edges are added to its records instead. */
void ijon_collect_counters(void);

void ijon_clear_counters(void);

/* Lists the counters that are not zero, in the form of ijon_segment.edges, and leaves them as they
 * are. Returns false if `room` items are too few. */
bool ijon_copy_counters(uint32_t* list, uint32_t room, uint32_t* count);

/* Whether more than one module has counters. It is known in a run by hand too. */
bool ijon_has_instrumented_library(void);

#pragma GCC visibility pop

#endif
