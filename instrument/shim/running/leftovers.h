/* Ends the processes that a run leaves behind, even those that have left its process group or
 * session. */
#ifndef IJON_SHIM_RUNNING_LEFTOVERS_H
#define IJON_SHIM_RUNNING_LEFTOVERS_H

#include <stdbool.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* Makes the fork server the parent of every process that its children orphan. The children that it
 * has already belong to the program's initialisation, and are never ended. */
void ijon_adopt_leftovers(void);

/* In the fork server, after a child has ended: kills and reaps its other children, except those for
 * which `is_kept` returns true. */
void ijon_end_leftovers(bool (*is_kept)(pid_t child));

/* In a persistent child: whether it now has many more children than at the first call. */
bool ijon_gathers_children(void);

#pragma GCC visibility pop

#endif
