#include "libfuzzer/leak_search.h"

#include <algorithm>
#include <numeric>

#include "inspect/crashes/reproducer.h"

namespace ijon::libfuzzer {

// A check for leaks is slow, so the inputs are checked all together, and only then by halves.
std::optional<std::size_t> find_first_leak(const Invocation& invocation,
                                           std::span<const ByteView> inputs) {
  if (inputs.empty()) return std::nullopt;
  Reproducer reproducer{invocation.settings, invocation.warning(), &invocation.signals.arrived()};
  const auto is_clean_up_to = [&](std::size_t last) {
    std::vector<Bytes> earlier;
    earlier.reserve(last);
    for (const ByteView input : inputs.first(last)) earlier.push_back(to_bytes(input));
    const auto found = reproducer.diagnose(earlier, inputs[last]);
    return !found || found->outcome != Outcome::leak;
  };
  if (is_clean_up_to(inputs.size() - 1)) return std::nullopt;
  std::vector<std::size_t> indices(inputs.size());
  std::iota(indices.begin(), indices.end(), 0);
  return *std::partition_point(indices.begin(), indices.end() - 1, is_clean_up_to);
}

}  // namespace ijon::libfuzzer
