/* The folder of --scratch. The server starts in a copy of it, and before each run that copy is put
 * back as it was when the server got ready. Without --scratch, these do nothing. */
#ifndef IJON_SHIM_SESSIONS_SCRATCH_H
#define IJON_SHIM_SESSIONS_SCRATCH_H

#pragma GCC visibility push(hidden)

void ijon_enter_scratch(void);
void ijon_keep_scratch(void);
void ijon_reset_scratch(void);

#pragma GCC visibility pop

#endif
