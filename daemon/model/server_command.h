// What --socket and --scratch make of a command. They are kept among its variables, which is how
// they reach the shim.
#pragma once

#include <string>

#include "model/command.h"

namespace ijon {

inline constexpr const char* socket_variable = "IJON_SOCKET";
inline constexpr const char* scratch_variable = "IJON_SCRATCH";

// An input is then one client's session.
[[nodiscard]] inline bool is_server(const Command& command) {
  return command.environment.contains(socket_variable);
}

// Empty without --scratch.
[[nodiscard]] inline std::string scratch_of(const Command& command) {
  const auto found = command.environment.find(scratch_variable);
  return found == command.environment.end() ? "" : found->second;
}

}  // namespace ijon
