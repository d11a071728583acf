/* The list of run modes, as the fork server uses it. mode.h describes each step. */
#ifndef IJON_SHIM_RUNNING_MODES_H
#define IJON_SHIM_RUNNING_MODES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

void ijon_prepare_modes(void);

/* Starts the process for the run that has begun, and returns as fork does. */
pid_t ijon_start_child(void);

/* In that process: lets each mode prepare it. */
void ijon_enter_child(void);

/* Returns the wait status with which the child ended. */
uint32_t ijon_wait_for_child(pid_t child);

bool ijon_is_child_kept(pid_t child);

#pragma GCC visibility pop

#endif
