/* Signs of progress that edges miss: the outcome of a comparison that has no branch of its own and,
 * in a harness, an indirect call that reaches a new function and a stack that grows deeper. They
 * are the counters of a module of their own. */
#ifndef IJON_SHIM_FEEDBACK_HINTS_H
#define IJON_SHIM_FEEDBACK_HINTS_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* The module's first counter is no hint. It is set with any other, so that a run with no hint needs
 * no scan of them. */
enum { IJON_ANY_HINT = 0 };

/* Adds the module, unless the program has no counters. Until then nothing is recorded. */
void ijon_prepare_hints(bool is_harness);

/* Call these two from one function, around a run. The second records how far below that function
 * this thread's stack has been since the first. */
void ijon_watch_depth(void);
void ijon_record_depth(void);

#pragma GCC visibility pop

#endif
