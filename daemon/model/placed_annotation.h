#pragma once

#include <cstdint>
#include <string>

namespace ijon {

// An annotation that is put on the probes of a running program, and is not in its source.
struct PlacedAnnotation {
  std::string file;
  std::uint32_t line = 0;
  std::string text;  // as "IJON_MAX(y / 16, x)"
  bool is_automatic = false;

  // These are filled in when it is placed, and find the place again after a rebuild. `line` then
  // becomes that of the probe.
  std::uint32_t asked_line = 0;
  std::uint32_t column = 0;
  std::string function;
  std::uint32_t function_line = 0;
  std::uint64_t id = 0;  // of its site

  bool operator==(const PlacedAnnotation&) const = default;
};

}  // namespace ijon
