#pragma once

#include <optional>
#include <span>

#include "libfuzzer/invocation.h"

namespace ijon::libfuzzer {

// The index of the first input after which memory has leaked, if they run in this order. Give it
// only those that allocate more than they free.
[[nodiscard]] std::optional<std::size_t> find_first_leak(const Invocation& invocation,
                                                         std::span<const ByteView> inputs);

}  // namespace ijon::libfuzzer
