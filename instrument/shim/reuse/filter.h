/* A seccomp filter that turns into SIGSYS each system call that could leave a trace in the process.
 * It lists the calls that cannot, so a call that it does not know is trapped too. */
#ifndef IJON_SHIM_REUSE_FILTER_H
#define IJON_SHIM_REUSE_FILTER_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* `close` and `fcntl` pass for the descriptors from `first_free` up to `end_of_free`. Returns false
 * if the system allows no filter. */
bool ijon_trap_lasting_calls(uint32_t first_free, uint32_t end_of_free);

#pragma GCC visibility pop

#endif
