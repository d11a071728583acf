/* Fuzzing a server. The process that ijond has started stays behind as the supervisor, and the
 * program goes on in a child of it. The supervisor is the fork server of protocol.h, the client of
 * each run, and the judge of the program's calls about sockets. */
#ifndef IJON_SHIM_SESSIONS_SUPERVISOR_H
#define IJON_SHIM_SESSIONS_SUPERVISOR_H

#pragma GCC visibility push(hidden)

/* Call this before the program initialises. It returns in the child, or at once without --socket.
 */
void ijon_supervise_server(void);

/* The same for a program that the target has started, which may be the one that takes the clients.
 */
void ijon_follow_server(void);

#pragma GCC visibility pop

#endif
