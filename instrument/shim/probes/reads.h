/* Reads the program's memory for a probe, which may follow a pointer that the program itself would
 * not have. No read faults, in any thread and whatever signals are blocked. */
#ifndef IJON_SHIM_PROBES_READS_H
#define IJON_SHIM_PROBES_READS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Call it before any constructor runs. */
void ijon_prepare_reads(void);

/* Copies the `size` bytes that lie `offset` bytes past `base`. Returns false if they are not there.
 * `is_global` says that they belong to a variable of a loaded module. */
bool ijon_read_memory(void* to, uintptr_t base, uintptr_t offset, size_t size, bool is_global);

#pragma GCC visibility pop

#endif
