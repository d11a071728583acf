/* A thread's part when the supervisor lets time pass. See IJON_THREAD_PASS_TIME. */
#ifndef IJON_SHIM_SESSIONS_PASSING_TIME_H
#define IJON_SHIM_SESSIONS_PASSING_TIME_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#pragma GCC visibility push(hidden)

/* `timeout` is that of the interrupted call. Returns whether that has now run out. */
bool ijon_pass_ordered_time(const siginfo_t* order, ucontext_t* context, uint32_t timeout);

#pragma GCC visibility pop

#endif
