/* A probe may follow a pointer that the program itself would not have. This tells such a fault from
 * the program's own, which another thread may have at the same moment. */
#ifndef IJON_SHIM_FAULTS_PROBE_READS_H
#define IJON_SHIM_FAULTS_PROBE_READS_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Says which order, from 1, is following a pointer in this thread. 0 says that it has finished. */
void ijon_mark_probe_read(uint32_t number);

/* For the thread that has faulted, before it claims the fault. If it was in such a read, this ends
 * the process and leaves the blame to the probe. */
void ijon_end_if_probe_faulted(void);

/* For the fork server, when a run's process has died. If a probe killed it, this drops the order
 * and returns true: the run must then not count as a fault. */
bool ijon_blame_probe(uint32_t status);

#pragma GCC visibility pop

#endif
