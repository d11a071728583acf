/* Keeps the times of files from lying ahead of the program's clock.
 *
 * A time that the real clock has passed, and the program's has not, is given as the moment at which
 * the program's starts. If a run sees the file change, it gets the time at which it saw that. A
 * time that the program has set itself is left as it is. */
#ifndef IJON_SHIM_WORLD_FILE_TIMES_H
#define IJON_SHIM_WORLD_FILE_TIMES_H

#pragma GCC visibility push(hidden)

void ijon_prepare_file_times(void);
/* At the start of each run. */
void ijon_forget_file_times(void);

#pragma GCC visibility pop

#endif
