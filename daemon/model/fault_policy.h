#pragma once

#include <cstddef>
#include <optional>
#include <set>

#include "model/outcome.h"

namespace ijon {

// What the user counts as a fault.
struct FaultPolicy {
  std::set<Outcome> ignored;
  // Bytes that one allocation may not reach; 0 for no limit. Unset, it is the memory limit.
  std::optional<std::size_t> malloc_limit;

  [[nodiscard]] bool ignores(Outcome kind) const { return ignored.contains(kind); }
  [[nodiscard]] std::size_t allocation_limit(std::size_t memory_limit) const {
    return ignores(Outcome::out_of_memory) ? 0 : malloc_limit.value_or(memory_limit);
  }
  // Whether a request that no allocator can meet, such as one for a negative size, is a fault.
  [[nodiscard]] bool checks_allocations() const {
    return !ignores(Outcome::out_of_memory) && malloc_limit != 0U;
  }
};

}  // namespace ijon
