/* The server's processes and threads, and whether they are at rest: all blocked at one moment.
 *
 * A server at rest has done all that it can with what it was sent. That holds however it waits, so
 * no way of reading or polling has to be imitated. */
#ifndef IJON_SHIM_SUPERVISION_FAMILY_H
#define IJON_SHIM_SUPERVISION_FAMILY_H

#include <stdbool.h>
#include <stddef.h>

#include "shim/supervision/rule.h"

#pragma GCC visibility push(hidden)

/* These notice new processes, and keep them in ijond's process group and open to the supervisor. */
extern const struct ijon_rule ijon_family_rules[];

/* Adds a process. Its descendants, and other children of the supervisor, are found by themselves,
 * except those for which `is_outside` returns true. */
void ijon_found_family(pid_t process, bool (*is_outside)(pid_t process));
void ijon_add_to_family(pid_t process);

/* Makes helpers of all present members but one. A helper stays in the family for good. */
void ijon_keep_helpers(pid_t except);
void ijon_forget_all_but_helpers(void);

bool ijon_is_family_at_rest(void);

/* The rest tell of the family as it was last found at rest. */
bool ijon_is_in_helper(pid_t thread);
size_t ijon_count_processes_but_helpers(void);

/* For a thread that is not known, this is the process that was found last. */
pid_t ijon_process_of(pid_t thread);

/* Lists the live threads of a process, the oldest first, and returns how many there are. */
enum { IJON_MOST_THREADS = 1024 };
size_t ijon_list_threads(pid_t process, pid_t list[IJON_MOST_THREADS]);

#pragma GCC visibility pop

#endif
