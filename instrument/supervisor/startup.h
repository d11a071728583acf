// Following the server from its start until it is ready for a client.
#pragma once

#include "supervisor/monitor.h"
#include "supervisor/network.h"

namespace ijon::supervisor {

struct ReadyServer {
  pid_t process = 0;
  Socket socket;
  std::list<Lifeline> lifelines;  // of the process groups that it has made
};

// No program with the shim has started.
struct NotInstrumented : std::exception {};

// Returns with the server idle. Its other processes become helpers, but any that could take a
// client is stopped, since no run would reset it. Throws `Failure` with words that follow the
// server's name.
ReadyServer await_server(Monitor& monitor, const Network& network, pid_t program);

}  // namespace ijon::supervisor
