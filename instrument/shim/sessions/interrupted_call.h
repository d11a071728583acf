/* The system call in which an order of the supervisor has found a thread. The kernel never restarts
 * `poll` and its kin after a handler, and many servers take their EINTR for a fatal error. */
#ifndef IJON_SHIM_SESSIONS_INTERRUPTED_CALL_H
#define IJON_SHIM_SESSIONS_INTERRUPTED_CALL_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#pragma GCC visibility push(hidden)

/* Returns the call's timeout in milliseconds, or UINT32_MAX if it is no wait with one. It
 * also enters that in ijon_server.shortest_timeout. */
uint32_t ijon_note_timeout(const siginfo_t* order, const ucontext_t* context);

/* Takes that much off the call's timeout, which must be longer. */
void ijon_shorten_call(const siginfo_t* order, ucontext_t* context, uint32_t milliseconds);

/* Has the thread make the call again when the handler returns, or see it time out. */
void ijon_resume_call(const siginfo_t* order, ucontext_t* context, bool has_timed_out);

#pragma GCC visibility pop

#endif
