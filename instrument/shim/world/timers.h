/* The program's timers run on the real clock. This makes them follow its own when that skips ahead.
 */
#ifndef IJON_SHIM_WORLD_TIMERS_H
#define IJON_SHIM_WORLD_TIMERS_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

/* For a timerfd that is being set. */
void ijon_note_timer(int file);

/* Brings each forward by so much. Those that are then due have gone off when this returns. */
void ijon_hasten_timers(uint64_t nanoseconds);

/* The same for the alarm and the POSIX timers, except that each keeps at least `least` nanoseconds.
 * Returns the shortest time that is then left, or UINT64_MAX. */
uint64_t ijon_hasten_signal_timers(uint64_t nanoseconds, uint64_t least);

/* Of the timerfds, in nanoseconds, or UINT64_MAX if none is armed. */
uint64_t ijon_time_to_first_timer(void);

#pragma GCC visibility pop

#endif
