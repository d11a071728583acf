/* Gives every run the same times.
 *
 * The clocks start at a fixed moment, and move a little with each reading. A sleep moves them, and
 * takes no time. A real wait, as in `poll`, moves them by as much as it took. A program with
 * threads gets the real clocks, since the kernel would misread the deadlines that they wait for. */
#ifndef IJON_SHIM_WORLD_CLOCK_H
#define IJON_SHIM_WORLD_CLOCK_H

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Unless `is_wanted`, every call is passed on to libc. */
void ijon_prepare_clock(bool is_wanted);

/* The second sets the time of day back to what it was at the first. The monotonic clocks go on,
 * since a persistent process may remember them. */
void ijon_keep_clock(void);
void ijon_rewind_clock(void);

#pragma GCC visibility pop

#endif
