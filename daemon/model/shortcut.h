// The ways to run an input with less work than a whole run, which starts in a new process at the
// first byte. Each may change what the program does, so the search audits it.
#pragma once

#include <cstdint>

namespace ijon {

enum class Shortcut : std::uint8_t {
  none,
  snapshot,  // the run started from a snapshot, or left one
  reuse,     // its process runs the program's `main` for one input after another
};

}  // namespace ijon
