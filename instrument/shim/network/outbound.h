/* Keeps a server from reaching anything but its client. It can make no connection and send no
 * datagram, to another host or to a local socket, and so it cannot look up a name either. Netlink
 * stays open, since libc asks the kernel about interfaces there. */
#ifndef IJON_SHIM_NETWORK_OUTBOUND_H
#define IJON_SHIM_NETWORK_OUTBOUND_H

#include "shim/supervision/rule.h"

#pragma GCC visibility push(hidden)

extern const struct ijon_rule ijon_outbound_rules[];

#pragma GCC visibility pop

#endif
