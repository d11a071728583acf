/* The memory that this process shares with ijond; protocol.h describes its contents.
 *
 * The shim runs inside the target. So all of it uses libc alone, is never instrumented, and does
 * nothing when ijond did not start the program, in which case `ijon_segment` is null. */
#ifndef IJON_SHIM_BASE_SEGMENT_H
#define IJON_SHIM_BASE_SEGMENT_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol.h"

#pragma GCC visibility push(hidden)

/* Set before any constructor or hook runs. */
extern struct ijon_segment* ijon_segment;

/* A private copy of ijon_control.modes, which a stray write into the segment cannot change. */
extern uint32_t ijon_modes;

/* Whether another program had the segment first: the target has started this one, or become it. */
extern bool ijon_is_later_program;

/* Maps the segment, if there is one, and exits if its layout is of another version. Returns true if
 * this process is the target that ijond started, also after an exec. An instrumented program that
 * the target starts in turn gets false: it adds its feedback to the current run, but takes no
 * inputs of its own. */
bool ijon_open_segment(void);

/* Tells ijond why the shim cannot go on, along with errno, and ends the process. */
_Noreturn void ijon_give_up(enum ijon_trouble trouble);

#pragma GCC visibility pop

#endif
