/* The program's timerfds run on the real clock. This makes them follow its own when that skips
 * ahead. */
#ifndef IJON_SHIM_WORLD_TIMERS_H
#define IJON_SHIM_WORLD_TIMERS_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

/* For one that is being set. */
void ijon_note_timer(int file);

/* Brings each forward by so much. Those that are then due have gone off when this returns. */
void ijon_hasten_timers(uint64_t nanoseconds);

/* In nanoseconds, or UINT64_MAX if none is armed. */
uint64_t ijon_time_to_first_timer(void);

#pragma GCC visibility pop

#endif
