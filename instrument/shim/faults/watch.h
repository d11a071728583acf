/* Watches runs for every kind of fault, and puts what it found in each run's result. */
#ifndef IJON_SHIM_FAULTS_WATCH_H
#define IJON_SHIM_FAULTS_WATCH_H

#include <stdbool.h>
#include <stdint.h>

#include "shim/base/segment.h"

#pragma GCC visibility push(hidden)

/* A run of fewer ticks cannot have touched enough memory to matter, so it is spared the system call
 * that reads the peak. At 3 GHz this is some 30 microseconds, or a few dozen page faults. */
enum { IJON_LEAST_TICKS_TO_GROW = 100000 };

/* Tells ijond which faults this program can show. Call it before any constructor runs. */
void ijon_announce_fault_traits(void);

/* For the fork server, whose children inherit the watch, and for a program that the target starts.
 */
void ijon_watch_faults(void);

/* Starts the watch of signals, sanitizers and the heap, once ijon_faults is set. */
void ijon_watch_everything(void);

bool ijon_has_passed_memory_limit(void);

/* From here on, until this is called with false, the process must not exit: it is a harness. */
void ijon_forbid_exit(bool is_forbidden);

/* In the fork server: the most memory that the child which has just ended ever had. */
void ijon_note_peak_memory(long kibibytes);

/* For a new process: what an earlier one or the initialisation did is not held against the run. */
static inline void ijon_forget_faults(void) {
  ijon_segment->faults.cause = IJON_CAUSE_NONE;
  ijon_segment->faults.surplus = 0;
}

/* The slow part of ijon_check_run. */
bool ijon_explain_result(struct ijon_result* result);

/* Completes the result, and clears the watch for the next run. Returns true if this process must
 * not run another input. An ordinary run costs no call. */
static inline bool ijon_check_run(struct ijon_result* result) {
  const struct ijon_faults* faults = &ijon_segment->faults;
  const bool is_plain = !(faults->cause | (uint32_t)faults->surplus | faults->is_thorough) &&
                        result->ticks < IJON_LEAST_TICKS_TO_GROW && !result->status &&
                        !(result->flags & IJON_RESULT_FIRST);
  return !__builtin_expect(is_plain, 1) && ijon_explain_result(result);
}

#pragma GCC visibility pop

#endif
