/* Edges that the compiler reports by calling a hook: clang's guards and gcc's blocks. Since the
 * shim sees each of them as it happens, each thread can have a virtual state of its own, and an
 * edge can depend on the calls that led to it. */
#ifndef IJON_SHIM_FEEDBACK_CALLS_H
#define IJON_SHIM_FEEDBACK_CALLS_H

#pragma GCC visibility push(hidden)

/* Remembers the virtual state, and whether feedback is disabled, as the program's initialisation
 * left them. */
void ijon_keep_initial_state(void);

/* Puts those back for a new run. Every other thread starts the run with an empty state. */
void ijon_restore_initial_state(void);

#pragma GCC visibility pop

#endif
