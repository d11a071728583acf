/* Snapshots, from within a run. At the cut, the run's process stops itself and so becomes the
 * snapshot. Each time the fork server wakes it, it makes a copy of itself, in which the read of
 * stdin goes on with the rest of a new input. snapshots.c is the server's side. */
#ifndef IJON_SHIM_RUNNING_SNAPSHOT_PROCESS_H
#define IJON_SHIM_RUNNING_SNAPSHOT_PROCESS_H

#pragma GCC visibility push(hidden)

/* If ijond has asked for a snapshot of this run, arranges for it to be taken at the cut. */
void ijon_await_cut(void);

#pragma GCC visibility pop

#endif
