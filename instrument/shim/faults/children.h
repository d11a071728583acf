/* Sees the faults of the program's forked children that no handler can: the kernel kills a process
 * outright if the signal is blocked or no stack is left, and abort resets its signal before its
 * second try. Such a fault shows in the child's wait status, when the program waits for the child
 * or else when the run ends. */
#ifndef IJON_SHIM_FAULTS_CHILDREN_H
#define IJON_SHIM_FAULTS_CHILDREN_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Call it before any constructor runs. */
void ijon_connect_wait_functions(void);

/* Each child that the program forks from here on is watched. */
void ijon_watch_children(void);

/* Sets whether a fatal signal in this process's wait status is a fault, and returns whether it was.
 * It is none once a handler has judged the signal, or another program has taken over. */
bool ijon_set_status_watched(bool is_watched);

/* Looks at the children that have ended and that the program has not waited for. */
void ijon_check_children(void);

#pragma GCC visibility pop

#endif
