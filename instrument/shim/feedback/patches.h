/* Removes the calls of comparison hooks from a process that records no comparisons, to make it
 * faster. This works on x86 only. Elsewhere, or where the system forbids writing to code, the
 * calls stay. */
#ifndef IJON_SHIM_FEEDBACK_PATCHES_H
#define IJON_SHIM_FEEDBACK_PATCHES_H

#pragma GCC visibility push(hidden)

/* Sets up the list of calls that the fork server shares with its children. Call it before the first
 * fork. */
void ijon_prepare_patches(void);

/* Notes that the call of `hook` that returns to `place` is not needed. */
void ijon_retire_call(const void* place, const void* hook);

/* Removes the noted calls from this process. Call it in a persistent child between two runs, or in
 * the fork server while it has no child that runs. */
void ijon_apply_patches(void);

/* In a child that has slept while the server emptied the list. */
void ijon_restart_patches(void);

#pragma GCC visibility pop

#endif
