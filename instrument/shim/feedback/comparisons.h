/* Records the operands of comparisons, in the process that ijond starts with IJON_MODE_COMPARE. In
 * any other process a comparison's hook records nothing, and asks for its call to be patched out.
 */
#ifndef IJON_SHIM_FEEDBACK_COMPARISONS_H
#define IJON_SHIM_FEEDBACK_COMPARISONS_H

#include <stdbool.h>
#include <stddef.h>

#include "protocol.h"

#pragma GCC visibility push(hidden)

/* Forgets how often each comparison was hit, for a new run. */
void ijon_forget_comparisons(void);

/* A server makes the same comparisons for each message, so the first would use up all the records.
 * After this call, hits are counted anew whenever `number` changes. */
void ijon_count_hits_by_message(const uint32_t* number);

/* Whether a comparison at this place would be recorded now. */
bool ijon_wants_comparison(const void* place);

/* Records a call of memcmp or a similar function that returns to `place`. A size of SIZE_MAX stands
 * for a string that ends at its zero. */
void ijon_compare_bytes(const void* place, enum ijon_comparison_kind kind, const void* a,
                        size_t a_size, const void* b, size_t b_size);

#pragma GCC visibility pop

#endif
