/* The base template: the server as it is when it is about to take its first client. */
#ifndef IJON_SHIM_SESSIONS_BASE_H
#define IJON_SHIM_SESSIONS_BASE_H

#include <stdbool.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* Follows the program from its start until it is ready, and freezes it. If it never is, this tells
 * ijond why and exits. */
void ijon_make_base(pid_t program);

bool ijon_is_base_stale(void);

/* Lets a copy of the base catch up with the clock, and freezes that in its place. It drops the
 * snapshots, which are as old. If the copy does not come back to the door, the base stays. */
void ijon_renew_base(void);

#pragma GCC visibility pop

#endif
