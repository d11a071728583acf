/* The door is the stand-in at which the client arrives.
 *
 * To learn when and where the server is ready, the supervisor knocks: it makes each chosen stand-in
 * readable. The first thread that then calls `accept`, or receives a datagram, is held in that
 * call. Every run starts from a copy of its process, in which the call is made again. */
#ifndef IJON_SHIM_NETWORK_DOOR_H
#define IJON_SHIM_NETWORK_DOOR_H

#include <stdbool.h>
#include <sys/types.h>

#include "shim/network/stand_ins.h"

#pragma GCC visibility push(hidden)

/* For `accept`. */
extern const struct ijon_rule ijon_door_rules[];

/* Null until a knock has been answered. */
const struct ijon_stand_in* ijon_door(void);

/* The stand-ins knock when they are bound. This knocks again. */
void ijon_knock(void);

/* The thread that has answered the knock, or 0 if none has. It is -1 if the knock was taken by a
 * plain `read`, which the supervisor does not see. */
pid_t ijon_who_answered(void);

/* Takes back the knock and whatever else the last run has left at the door. */
void ijon_clear_door(void);

/* For a call that would take a client or a datagram from a stand-in, and which is held if this
 * returns true. */
bool ijon_must_wait_at(struct ijon_stand_in* stand_in, pid_t thread);

/* Has a client wait to be accepted, and returns the client's end, which is the caller's to close.
 */
int ijon_bring_client(void);
bool ijon_is_client_waiting(void);

/* In place of `accept`: gives the waiting client's connection to the calling thread, as each of
 * these descriptors. */
void ijon_install_client(const struct ijon_call* call, const int* numbers, const int* flags,
                         size_t count);

#pragma GCC visibility pop

#endif
