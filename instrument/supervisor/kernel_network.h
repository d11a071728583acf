// What the supervisor asks of the kernel's network, beyond sockets.
#pragma once

namespace ijon::supervisor {

// Moves this process into a network namespace of its own. That has only loopback, and there every
// address is a local one. Without privilege it makes a user namespace too, in which this process
// and those that it starts may manage that network. Returns false, and changes nothing, if the
// system does not allow it.
bool enter_private_network();

// Whether the other end of a TCP connection within this host has bytes that it has not read.
[[nodiscard]] bool has_peer_left_bytes_unread(int socket);

}  // namespace ijon::supervisor
