// libFuzzer's limits hold for the one process in which it runs every input. So a harness is not
// replaced as it grows, and a run that passes a limit is a fault even if it never does so again.
#pragma once

#include "model/command.h"

namespace ijon {

// A command whose environment has this variable is held to its limits in that way.
constexpr const char* strict_limits_variable = "IJON_STRICT_LIMITS";

[[nodiscard]] inline bool has_strict_limits(const Command& command) {
  return command.environment.contains(strict_limits_variable);
}

}  // namespace ijon
