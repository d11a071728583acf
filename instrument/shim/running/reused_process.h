/* A reused process, from within. It takes an image of itself where a forked run would begin. When
 * the program exits, by whatever way, the filter traps that last system call. The handler then puts
 * the process back, ends the run, waits for the next input, and returns to the beginning. reusing.c
 * is the server's side. */
#ifndef IJON_SHIM_RUNNING_REUSED_PROCESS_H
#define IJON_SHIM_RUNNING_REUSED_PROCESS_H

#include <signal.h>
#include <stdbool.h>

#include "protocol.h"

#pragma GCC visibility push(hidden)

/* In a new child of the fork server. It returns once for each run, with that run begun. While ijond
 * wants forks, the process sets `is_parked` and stops itself. The server shares that flag, and
 * clears it before it sends SIGCONT. */
void ijon_become_reused(volatile bool* is_parked);

/* The same for the copy of a server, whose supervisor begins and ends the runs. It returns at once,
 * and again after each call of the second. `stack` is set to the signal stack that it must keep. */
void ijon_become_reused_server(stack_t* stack);
void ijon_rewind_server(void);

/* Ends a reused process. Its run is void, and the server gives that input a fork. Unless the
 * obstacle is IJON_OBSTACLE_NONE, all later inputs get one too. */
_Noreturn void ijon_abandon_run(enum ijon_obstacle obstacle);

#pragma GCC visibility pop

#endif
