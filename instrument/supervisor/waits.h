// What the threads of an idle server are waiting for.
#pragma once

#include <optional>

#include "supervisor/monitor.h"

namespace ijon::supervisor {

// Whether one of its threads waits for that socket to become readable.
[[nodiscard]] bool waits_on(Monitor& monitor, const Process& process, ino_t socket);

// Whether some thread sleeps, and each other one waits only for the server itself.
[[nodiscard]] bool only_sleeps(Monitor& monitor);

struct StuckThread {
  pid_t process;
  pid_t thread;
};

// A thread that waits for a mutex that can never be released, since the owner has ended or the
// owners wait for each other. With `must_serve`, also a thread of a server that nothing outside can
// wake, since each of its threads waits with no timeout for another, for a signal or on a pipe.
[[nodiscard]] std::optional<StuckThread> find_deadlock(Monitor& monitor, bool must_serve);

}  // namespace ijon::supervisor
