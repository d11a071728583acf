// The input is a session, which ijon-supervisor plays to a server as its client. All that is left
// to do here is to start it, as protocol/session.h says.
#pragma once

#include "execute/delivery/delivery.h"

namespace ijon {

// It lies beside this program. Throws `Failure` if it is missing.
[[nodiscard]] std::filesystem::path find_supervisor();

// Returns null for a command that is no server's.
std::unique_ptr<Delivery> make_socket_delivery(const Command& command,
                                               const std::filesystem::path& input_file);

}  // namespace ijon
