/* Freezing, from within the server. The supervisor signals each thread of a process at rest. One of
 * them forks a template, which makes a copy of itself whenever it is asked. In a copy all threads
 * go on as if nothing had happened. templates.c is the supervisor's side. */
#ifndef IJON_SHIM_SESSIONS_FREEZER_H
#define IJON_SHIM_SESSIONS_FREEZER_H

#include <signal.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* libc keeps this signal for cancelling threads, and so lets no program block it. */
enum { IJON_FREEZE_SIGNAL = 32 };

/* The signal's `si_uid`. Its other fields tell of the system call that it interrupts: `si_errno` is
 * the number or -1, `si_value` the first argument, and `si_pid` the result of ijon_place_mark. */
enum ijon_role { IJON_ROLE_PARK, IJON_ROLE_FORK_BASE, IJON_ROLE_FORK_SNAPSHOT };

static inline pid_t ijon_place_mark(uintptr_t stack, uintptr_t instruction) {
  return (pid_t)(stack ^ instruction);
}

/* The server speaks to the supervisor by calling getpriority(IJON_OWN_CALL, report, value). */
enum ijon_report {
  IJON_REPORT_FREEZING, /* returns when the repairs have been written to the address `value` */
  IJON_REPORT_TEMPLATE, /* returns when a copy is wanted */
  IJON_REPORT_COPY,     /* `value` is the sum of the hit counts that the copy has inherited */
  IJON_REPORT_FAILURE   /* `value` is an error number */
};

/* In the server, before it initialises. */
void ijon_prepare_freezer(pid_t supervisor);

#pragma GCC visibility pop

#endif
