/* How the supervisor waits for the server. Meanwhile it answers the server's calls and takes in its
 * replies, since the server might otherwise be blocked on either. */
#ifndef IJON_SHIM_SESSIONS_WAITING_H
#define IJON_SHIM_SESSIONS_WAITING_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

#define IJON_NO_DEADLINE INT64_MAX

/* Deals with what comes first within that many nanoseconds. Returns whether anything came. */
bool ijon_attend(int64_t pause);

/* Returns true once the family is at rest. Returns false once ijon_now passes the deadline, or the
 * supervisor's child `watched` has ended, unless that is 0. */
bool ijon_await_rest(pid_t watched, int64_t deadline);

/* The child is not reaped. */
bool ijon_has_ended(pid_t child);

#pragma GCC visibility pop

#endif
