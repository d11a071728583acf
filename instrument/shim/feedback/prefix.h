/* Carries the feedback of an input's prefix from a snapshot into its copies. A copy inherits
 * private memory by itself, but counters, records and the virtual state are in the segment, which
 * other runs have overwritten in the meantime. */
#ifndef IJON_SHIM_FEEDBACK_PREFIX_H
#define IJON_SHIM_FEEDBACK_PREFIX_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Copies the run's feedback so far into private memory. Returns false if there is too much of it,
 * or if some has been lost to an overflow. */
bool ijon_save_prefix_feedback(void);

/* Writes that feedback into the current run. Returns the sum of its hit counts. */
uint32_t ijon_restore_prefix_feedback(void);

#pragma GCC visibility pop

#endif
