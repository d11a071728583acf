// What a process that is being frozen has in the kernel, and its copies must put back.
#pragma once

#include <sys/types.h>

#include <vector>

#include "protocol/server.h"

namespace ijon::supervisor {

struct HeldSocket {
  int number;
  int flags;  // those of `open`, with O_CLOEXEC
  ino_t inode;
};

[[nodiscard]] std::vector<HeldSocket> sockets_held_by(pid_t thread);

// The sockets `spared` are the supervisor's to put back. Throws `Failure` if the repairs are too
// many.
void list_repairs(pid_t thread, const std::vector<ino_t>& spared, ijon_server& shared);

}  // namespace ijon::supervisor
