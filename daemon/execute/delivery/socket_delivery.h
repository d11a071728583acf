// The input is a session, which the shim plays to a server as its client. All that is left to do
// here is to tell the shim so, as protocol/session.h says.
#pragma once

#include "execute/delivery/delivery.h"

namespace ijon {

// Returns null for a command that is no server's.
std::unique_ptr<Delivery> make_socket_delivery(const Command& command,
                                               const std::filesystem::path& input_file);

}  // namespace ijon
