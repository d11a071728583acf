/* What fence.c puts into a module, and counters.c looks for. */
#ifndef IJON_SHIM_FEEDBACK_FENCE_H
#define IJON_SHIM_FEEDBACK_FENCE_H

/* Stands at the start of the page after a fenced module's counters. */
#define IJON_FENCE_MARK "end of counters"

#endif
