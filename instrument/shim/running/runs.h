/* The target's side of the turn-taking in protocol.h: waiting for an input, and beginning and
 * ending its run. All progress is kept in the segment, so the fork server and a persistent child
 * can each go on where the other stopped. */
#ifndef IJON_SHIM_RUNNING_RUNS_H
#define IJON_SHIM_RUNNING_RUNS_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Waits for an input, delivers it and begins its run. `in_child` is false in the fork server, and
 * true in a persistent child. Such a child exits here when a new one has to take its place. */
void ijon_begin_run(bool in_child);

/* In a persistent child: only waits, as ijon_begin_run does first. */
void ijon_await_input(void);

/* Begins the current run again. Its feedback and time so far are dropped, and the present virtual
 * state becomes the one that every later run starts from. */
void ijon_restart_run(void);

/* Writes the run's feedback and result into the segment. `status` is the wait status of the run's
 * process, or 0 if that lives on. */
void ijon_end_run(uint32_t status);

/* Raises ijon_control.answer to `value` and wakes ijond. */
void ijon_answer(uint32_t value);

#pragma GCC visibility pop

#endif
