/* Watches a program that is run by hand, with the checks that it has under ijond.
 *
 * With IJON_STRICT=1, whatever ijond would count as a fault ends the program with SIGABRT. Without
 * that variable only a harness is watched, and only for the faults that would leave no output and a
 * status of 0, so that a saved input would look mended. Those end it with libFuzzer's status.
 * IJON_STRICT=0 asks for no watch. */
#ifndef IJON_SHIM_FAULTS_BY_HAND_H
#define IJON_SHIM_FAULTS_BY_HAND_H

#include <stdbool.h>

#include "protocol.h"

#pragma GCC visibility push(hidden)

/* `only_if_strict` is false for a harness that replays its arguments. */
void ijon_watch_by_hand(bool only_if_strict);

bool ijon_is_strict(void);

/* With IJON_STRICT=1 and IJON_WATCH_EXIT=1, this returns in a child process. If that exits in the
 * middle of an input, even by _exit, the parent aborts. Call it before any constructor can start a
 * thread. */
void ijon_watch_exit_by_hand(void);

/* Around each input of a harness. `name` is for the messages. */
void ijon_begin_input_by_hand(const char* name);
void ijon_end_input_by_hand(void);

/* For a harness that has called exit. Returns true, having said `text`, if the status can stay. */
bool ijon_keeps_exit_status(int status, const char* text);

/* What ijon_fail does without ijond. */
_Noreturn void ijon_fail_by_hand(enum ijon_cause cause, const char* text);

#pragma GCC visibility pop

#endif
