/* Receives the client's datagrams on behalf of a UDP server, so that each has a sender's address.
 */
#ifndef IJON_SHIM_NETWORK_DATAGRAMS_H
#define IJON_SHIM_NETWORK_DATAGRAMS_H

#include "shim/supervision/rule.h"

#pragma GCC visibility push(hidden)

enum { IJON_MOST_DATAGRAM_BYTES = 65507 };

/* Only for `udp:`. They would slow every other server that calls `recv`. */
extern const struct ijon_rule ijon_datagram_rules[];

#pragma GCC visibility pop

#endif
