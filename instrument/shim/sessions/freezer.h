/* The part of fuzzing a server that must run in the server: it carries out the orders of
 * protocol/server.h. All the rest is in ijon-supervisor. */
#ifndef IJON_SHIM_SESSIONS_FREEZER_H
#define IJON_SHIM_SESSIONS_FREEZER_H

#pragma GCC visibility push(hidden)

/* Call it before the program initialises. It does nothing unless a supervisor is waiting for its
 * server to get ready. */
void ijon_join_supervisor(void);

#pragma GCC visibility pop

#endif
