/* Notes where a fatal signal struck, in the target or in a child of it, and then lets the process
 * die of the same signal. */
#ifndef IJON_SHIM_FAULTS_SIGNALS_H
#define IJON_SHIM_FAULTS_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Handles each fatal signal for which neither the program nor a sanitizer has a handler. A handler
 * of SIGABRT stays, and is called after ours. */
void ijon_watch_signals(void);

/* Whether that is the address of our handler, which no process survives. */
bool ijon_is_fatal_handler(uintptr_t handler);

#pragma GCC visibility pop

#endif
