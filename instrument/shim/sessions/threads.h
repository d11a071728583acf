/* Carries a process's threads into its forks, which the kernel starts with only one.
 *
 * Each thread is parked in a signal handler, so all its registers lie on its own stack. A fork has
 * that stack too. A new thread there takes over the old one's thread pointer, jumps into the
 * handler, and returns from it. */
#ifndef IJON_SHIM_SESSIONS_THREADS_H
#define IJON_SHIM_SESSIONS_THREADS_H

#include <stdbool.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* Never returns in this process, but once in each fork that calls ijon_revive_threads. */
void ijon_park_thread(void);

/* For the thread that will fork, before it does. */
void ijon_note_forking_thread(void);

/* In a fork. On failure it returns false with errno set. */
bool ijon_revive_threads(void);

/* After that: the id here of the thread that had this one in the frozen process, or 0. */
pid_t ijon_successor_of_thread(pid_t frozen);

/* LeakSanitizer knows a thread by its id, and so would not search the stack of a revived one. */
void ijon_show_stack_to_leak_checker(void);

#pragma GCC visibility pop

#endif
