#pragma once

#include <cstdint>
#include <string>

namespace ijon {

// A target's place in its group's stream.
struct FleetCursor {
  std::uint64_t stream = 0;  // identifies the stream, and one life of its server
  std::uint64_t build = 0;   // identifies the program and options that ran the inputs
  std::string entry = "0-0";

  bool operator==(const FleetCursor&) const = default;
};

}  // namespace ijon
