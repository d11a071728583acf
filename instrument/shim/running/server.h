/* The fork server. The program stops here once it has initialised, and the process for each run is
 * made from it. */
#ifndef IJON_SHIM_RUNNING_SERVER_H
#define IJON_SHIM_RUNNING_SERVER_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Makes this process the fork server. The call returns only in its children, each with a run begun.
 * It does nothing if ijond did not start this process, or if it has been called before. */
void ijon_serve(void);

/* Whether this process is a child of the fork server. */
bool ijon_is_served(void);

#pragma GCC visibility pop

#endif
