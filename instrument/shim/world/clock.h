/* Gives every run the same times.
 *
 * The clocks start at a fixed moment, and move a little with each reading. A sleep moves them, and
 * takes no time. A real wait, as in `poll`, moves them by as much as it took. From a process's
 * first thread on, they go on from where they were at the real pace. */
#ifndef IJON_SHIM_WORLD_CLOCK_H
#define IJON_SHIM_WORLD_CLOCK_H

#include <stdbool.h>
#include <time.h>

#pragma GCC visibility push(hidden)

/* Unless `is_wanted`, every call is passed on to libc. */
void ijon_prepare_clock(bool is_wanted);

/* The second sets the time of day back to what it was at the first. The monotonic clocks go on,
 * since a persistent process may remember them. */
void ijon_keep_clock(void);
void ijon_rewind_clock(void);

/* Returns the real time that is as far off as `deadline` is on the program's clock. That is either
 * `deadline` itself, which may be null or invalid, or `real`. */
const struct timespec* ijon_real_deadline(clockid_t clock, const struct timespec* deadline,
                                          struct timespec* real);

/* After a wait that has timed out: sees to it that the clock has come to its deadline. */
void ijon_reach_deadline(clockid_t clock, const struct timespec* deadline);

#pragma GCC visibility pop

#endif
