/* The supervisor's end of the filter: it receives the server's system calls, and answers them. */
#ifndef IJON_SHIM_SUPERVISION_CALLS_H
#define IJON_SHIM_SUPERVISION_CALLS_H

#include <stdbool.h>

#include "shim/supervision/rule.h"

#pragma GCC visibility push(hidden)

/* Forks, and puts the child under the rules, whose lists end with null and must last. Returns as
 * fork does, but never fails. */
pid_t ijon_fork_supervised(const struct ijon_rule* const* lists);

/* Becomes readable when a call has arrived. */
int ijon_call_descriptor(void);

/* Gives one call that has arrived to its handler. Returns whether the calling thread runs again. */
bool ijon_serve_call(void);

/* Returns false if the call is no longer being made. */
bool ijon_answer_call(uint64_t id, long result);

/* Puts each held call to its handler again. */
void ijon_retry_held_calls(void);

/* Answers the held calls of that handler. Returns whether there were any. */
bool ijon_release_held_calls(ijon_handler* handler, long result);

/* Gives the calling thread a copy of our `descriptor`, as `number` or, if that is negative, as its
 * lowest free one. Of `flags`, O_CLOEXEC and O_NONBLOCK count. Returns the number, or a negated
 * error number. */
int ijon_give_descriptor(const struct ijon_call* call, int descriptor, int number, int flags);

#pragma GCC visibility pop

#endif
