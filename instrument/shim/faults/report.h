/* Records that the run in progress has failed, and where. */
#ifndef IJON_SHIM_FAULTS_REPORT_H
#define IJON_SHIM_FAULTS_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol.h"

#pragma GCC visibility push(hidden)

/* In the segment or, for a replay by hand, in memory that is shared with child processes.
 * Null until faults are watched. */
extern struct ijon_faults* ijon_faults;

static inline bool ijon_is_ignored(enum ijon_cause cause) {
  return ijon_faults->ignored >> cause & 1U;
}

/* Returns false, and changes nothing, if the run already has a cause. */
bool ijon_claim_fault(enum ijon_cause cause, int signal);

/* Reading a stack needs a library, which a signal handler must not load. Until this is called, a
 * crash is known by its instruction alone. */
void ijon_load_unwinder(void);
/* From now on no stack is read. */
void ijon_drop_unwinder(void);

/* Both start at the frame that is at `instruction`, or at the caller's if that is 0. The first sets
 * the run's signature, a hash of the stack, by which ijond sees that a fault may be new. The second
 * adds the stack to ijon_segment.stack, with IJON_MODE_DIAGNOSE. */
void ijon_sign_fault(uintptr_t instruction);
void ijon_write_stack(uintptr_t instruction, int most_frames);

/* Reads the return addresses of the frames that lie outside the one that returns to `address`, and
 * returns their count. */
int ijon_read_callers(uintptr_t address, uintptr_t* callers, int most);

/* For a stack that cannot be read: only this address is known. */
void ijon_note_place(uintptr_t address);

/* Set once ijond has taken the run for a hang, and has sampled it. A sample wakes a run that
 * sleeps, which may then fail in any way. Such a fault gets no signature, and so stays a hang for
 * ijond. */
extern bool ijon_was_sampled;

/* For a fault that the shim itself has found: says `text` on stderr, records the fault with the
 * present stack, and ends the process. */
_Noreturn void ijon_fail(enum ijon_cause cause, const char* text);

enum { IJON_MOST_FRAMES = 64 };

#pragma GCC visibility pop

#endif
