/* Gives every run the same times.
 *
 * The clocks start at a fixed moment, and move a little with each reading. A sleep moves them, and
 * takes no time. A real wait, as in `poll`, moves them by as much as it took. A server waits only
 * for us, so there a wait moves them only if it times out. From a process's first thread on, they
 * go on from where they were at the real pace. */
#ifndef IJON_SHIM_WORLD_CLOCK_H
#define IJON_SHIM_WORLD_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* 1 January 2025. It must be in the past, or a deadline that is not translated would be far off. */
enum { IJON_FIRST_SECOND = 1735689600 };

#pragma GCC visibility push(hidden)

/* Unless `is_wanted`, every call is passed on to libc. */
void ijon_prepare_clock(bool is_wanted);

/* Whether the program gets other clocks than the real ones. */
bool ijon_has_own_clocks(void);

/* Whether those move only as this file says, and not at the real pace. */
bool ijon_has_fixed_clock(void);

/* By the program's clock, which this does not move. */
struct timespec ijon_time_of_day(void);

/* Moves the program's own clocks, and the timerfds that run on them. */
void ijon_pass_time(uint64_t nanoseconds);
/* The same, while a server with a fixed clock sleeps. */
void ijon_pass_time_asleep(uint64_t nanoseconds);

/* Call it before a wait. It returns the monotonic time at which that one would time out. If a
 * choice has let that much time pass, it sets `is_over`. */
struct timespec ijon_begin_wait(uint64_t nanoseconds, bool* is_over);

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
