// How messages name the flags that a user can change. Each command line has its own.
#pragma once

#include <string>

#include "model/outcome.h"

namespace ijon {

struct FlagNames {
  std::string timeout = "--timeout";
  std::string memory_limit = "--memory-limit";
  std::string max_length = "--max-len";
  std::string ignore_leaks = "--ignore-fault leak";
  std::string ignore_others =
      "--ignore-fault";  // takes the kind's name; empty if there is no such flag

  // What makes that kind of fault acceptable, as "raise --timeout". Empty if nothing does.
  [[nodiscard]] std::string way_to_allow(Outcome fault) const {
    if (fault == Outcome::hang) return "raise " + timeout;
    if (fault == Outcome::out_of_memory) return "raise " + memory_limit;
    if (fault == Outcome::leak) return "pass " + ignore_leaks;
    const FaultKind& kind = fault_kind(fault);
    if (!kind.is_ignorable || ignore_others.empty()) return "";
    return "pass " + ignore_others + " " + std::string(kind.name);
  }
};

}  // namespace ijon
