/* Facts about this process, and the plain operations on processes that several layers need. */
#ifndef IJON_SHIM_BASE_PROCESS_H
#define IJON_SHIM_BASE_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

/* Whether this process runs one input after another. It is false in the fork server. */
extern bool ijon_is_persistent;

/* Whether this process is put back after each run. It is then persistent only between two runs. */
extern bool ijon_is_reused;

size_t ijon_thread_count(void);

/* Whether the program is linked with TSan, which runs a thread of its own. */
bool ijon_has_thread_sanitizer(void);

/* Waits for a child, through any interruption, and returns its wait status. `options` are
 * waitpid's. */
uint32_t ijon_wait_for(pid_t child, int options);

/* Ends this process in the way that a child's wait status tells of. */
_Noreturn void ijon_end_like(int status);

/* The most bytes that this process has had resident. */
uint64_t ijon_peak_memory(void);

/* Pins this process to the core that ijond names in the segment, if it names one. */
void ijon_follow_to_cpu(void);

/* For the handlers of pthread_atfork: whether it is the shim that forks, and not the program. */
extern bool ijon_is_own_fork;

#pragma GCC visibility pop

#endif
