#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "execute/process.h"

namespace ijon {

// What has been noticed about a target's processes. It only informs the user.
struct Usage {
  std::size_t peak_bytes = 0;     // resident in one process, of those that were looked at
  bool is_memory_hidden = false;  // /proc does not show them, so no memory limit can be kept
  bool restarts_wrapper = false;  // the whole command starts anew for each input

  void add(const Usage& other) {
    peak_bytes = std::max(peak_bytes, other.peak_bytes);
    is_memory_hidden = is_memory_hidden || other.is_memory_hidden;
  }

  void note(const std::optional<Vitals>& vitals) {
    if (vitals) add({vitals->peak_bytes, vitals->is_hidden});
  }
};

}  // namespace ijon
