/* The client of a run. It sends each message of the input when the server has come to rest, then
 * hangs up, and ends the run when the server rests again. */
#ifndef IJON_SHIM_SESSIONS_CLIENT_H
#define IJON_SHIM_SESSIONS_CLIENT_H

#include <stdint.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* Starts the run in a copy of the snapshot that ijond names, or else of the base, and returns the
 * copy. Returns 0 if the base is gone. */
pid_t ijon_begin_session(void);

/* Plays the rest, and leaves a snapshot on the way if ijond wants one. Returns the run's wait
 * status, which is 0 if the server was still alive at the end. */
uint32_t ijon_play_session(void);

#pragma GCC visibility pop

#endif
