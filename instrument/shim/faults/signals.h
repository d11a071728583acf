/* Notes in the segment where a run crashed, and then lets it die of the same signal. With
 * IJON_MODE_DIAGNOSE it records the stack too. */
#ifndef IJON_SHIM_FAULTS_SIGNALS_H
#define IJON_SHIM_FAULTS_SIGNALS_H

#pragma GCC visibility push(hidden)

/* Handles each fatal signal for which neither the program nor a sanitizer has a handler. */
void ijon_watch_faults(void);

#pragma GCC visibility pop

#endif
