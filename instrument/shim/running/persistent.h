/* How a child of the fork server runs many inputs, as a libFuzzer harness and __AFL_LOOP do. The
 * child is born with its first run begun, so its loop is:
 *
 *     ijon_become_persistent();
 *     for (;;) {
 *       ...give the input to the program...
 *       ijon_end_persistent_run();
 *       ijon_begin_persistent_run();
 *     }
 *
 * The child may exit or crash anywhere. The fork server then ends the run in progress, if there is
 * one, and starts a new child for the next input. These calls are direct, not members of a run
 * mode, because they are made for every execution. */
#ifndef IJON_SHIM_RUNNING_PERSISTENT_H
#define IJON_SHIM_RUNNING_PERSISTENT_H

#include <stdbool.h>

#include "shim/running/runs.h"

#pragma GCC visibility push(hidden)

/* Tells ijond that this child will take further inputs. The feedback so far is dropped, because it
 * came from the program's initialisation and not from the input. */
void ijon_become_persistent(void);

static inline void ijon_end_persistent_run(void) { ijon_end_run(0); }

/* Waits for the next input. It exits instead if a new child has to take over. */
static inline void ijon_begin_persistent_run(void) { ijon_begin_run(true); }

#pragma GCC visibility pop

#endif
