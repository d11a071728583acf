#pragma once

#include <vector>

#include "control/subcommand.h"

namespace ijon {

// The commands of ijonctl that make, show and send a server's sessions.
[[nodiscard]] std::vector<Subcommand> session_commands();

}  // namespace ijon
