#pragma once

#include "session/conversation.h"
#include "session/endpoint.h"

namespace ijon {

// Plays a session to a server that already runs, over a real socket, and then hangs up. It goes to
// loopback or to a local socket, and nowhere else. Throws `Failure` if nothing listens there.
Conversation send_session(const Endpoint& endpoint, ByteView input);

}  // namespace ijon
