// How far each edge of a program is from the code that a diff changed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "support/key_map.h"

namespace ijon {

// A destination is a changed block, or several that lie together. A distance counts the branches
// that must go the right way.
struct Distances {
  static constexpr std::uint8_t far = UINT8_MAX;

  // By destination, for a run that has the feature with this key. Empty if all are `far`.
  [[nodiscard]] std::span<const std::uint8_t> of_feature(std::uint64_t key) const {
    const std::size_t row = rows.get(key);
    if (row == 0) return {};
    return std::span(table).subspan((row - 1) * destinations, destinations);
  }

  // Whether the code at that offset is changed, or decides whether changed code runs.
  [[nodiscard]] bool is_near(std::uint64_t module_id, std::uint64_t offset) const {
    const auto next = near_code.upper_bound({module_id, offset});
    return next != near_code.begin() && std::prev(next)->first.first == module_id &&
           offset < std::prev(next)->second;
  }

  std::size_t destinations = 0;
  KeyMap<std::uint32_t> rows;  // counted from 1
  std::vector<std::uint8_t> table;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> near_code;  // from start to end
  std::set<std::string> near_functions;  // that have such code, by their plain names
};

}  // namespace ijon
