/* Undoes what a run has written, so that the next one finds the files as the first did.
 *
 * ijond names two places. IJON_OWN_FOLDER holds the input file. IJON_LAYERS has a numbered folder
 * for each overlay, in which `lower` is the real folder, `upper` has the changes, and `merged` is
 * what the program sees. Files that the program made while it initialised are left alone. */
#ifndef IJON_SHIM_DELIVERY_PRIVATE_FILES_H
#define IJON_SHIM_DELIVERY_PRIVATE_FILES_H

#pragma GCC visibility push(hidden)

/* In the fork server, before its first run, and whenever the program has initialised anew. */
void ijon_keep_private_files(void);

/* If nothing has been written, this costs one system call for each of the two places in use. */
void ijon_restore_private_files(void);

/* Does what `renameat` would, by copying. Returns 0, or -1 with errno set. */
int ijon_move_by_copying(int from_folder, const char* from, int to_folder, const char* to);

#pragma GCC visibility pop

#endif
