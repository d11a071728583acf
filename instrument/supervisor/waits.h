// What the threads of an idle server are waiting for.
#pragma once

#include <optional>
#include <set>

#include "supervisor/monitor.h"

namespace ijon::supervisor {

// Whether one of its threads waits for that socket to become readable.
[[nodiscard]] bool waits_on(Monitor& monitor, const Process& process, ino_t socket);

struct StuckThread {
  pid_t process;
  pid_t thread;
};

// At most one of the two is set.
struct Standstill {
  // It waits for a mutex that can never be released, since the owner has ended or the owners wait
  // for each other.
  std::optional<StuckThread> deadlocked;
  // One of a server that no client or other host can wake: every thread sleeps, or waits for a
  // signal, another thread or process, or a descriptor that only the server can make ready.
  std::optional<StuckThread> waiting;
};

class Waits {
 public:
  // `socket` is the one that --socket names.
  Waits(Monitor& monitor, ino_t socket) : monitor_(monitor), socket_(socket) {}

  [[nodiscard]] Standstill find_standstill();

 private:
  bool is_inner_descriptor(pid_t thread, int number) const;
  bool is_inner(const BlockedCall& call, pid_t process);

  Monitor& monitor_;
  ino_t socket_;
  // Where a thread has been seen to wait for a client. To look at its descriptors after each run
  // would be slow.
  std::set<std::int32_t> serving_sites_;
};

}  // namespace ijon::supervisor
