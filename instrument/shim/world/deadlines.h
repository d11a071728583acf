/* A program works out a deadline from the clocks that it is given, and the kernel would take it for
 * a real time. These stand-ins translate it on the way. */
#ifndef IJON_SHIM_WORLD_DEADLINES_H
#define IJON_SHIM_WORLD_DEADLINES_H

#pragma GCC visibility push(hidden)

/* Call it before any constructor runs. */
void ijon_connect_deadlines(void);

#pragma GCC visibility pop

#endif
