/* A stand-in for a local socket has no file. A server expects one, and sets its mode and its owner.
 * It also removes the file first, which may be that of a real server. These calls succeed on such a
 * path, and do nothing. */
#ifndef IJON_SHIM_NETWORK_SOCKET_FILES_H
#define IJON_SHIM_NETWORK_SOCKET_FILES_H

#include "shim/supervision/rule.h"

#pragma GCC visibility push(hidden)

extern const struct ijon_rule ijon_socket_file_rules[];

#pragma GCC visibility pop

#endif
