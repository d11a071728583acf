/* Sees each fatal signal before the program's own handler does, in the target or in a child of it.
 *
 * A signal is a fault if it kills the process, or if the process or its thread ends, or another
 * program takes its place, while the handler is still running. So is one that the process never
 * gets past, which the samples of a hang show. Its place is that of the first signal. A handler
 * that mends the cause or jumps away, as a garbage collector's does, has dealt with it.
 */
#ifndef IJON_SHIM_FAULTS_SIGNALS_H
#define IJON_SHIM_FAULTS_SIGNALS_H

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

/* Call it before any constructor runs. */
void ijon_connect_signal_functions(void);

/* From here on the program still sets and reads its handlers, but they are called by ours. */
void ijon_watch_signals(void);

/* Whether a fault can end a process by this signal. */
bool ijon_is_fatal_signal(int number);

/* For a run that has its fault, but no place for it. From here on any fatal signal ends the
 * process, and one from a write to this read-only memory gives the place. */
void ijon_locate_write(const void* start, size_t size);

/* For a process that is about to end. If this thread is in the program's handler of a fatal signal,
 * this makes that signal the run's fault and returns true. */
bool ijon_blame_handled_signal(void);

#pragma GCC visibility pop

#endif
