// toml++ recurses once for each table that a dotted key opens, and has no limit on those. So a
// file is checked before it is parsed, or one could overflow the stack.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace ijon {

// For a heading, or for a key together with all that its value holds.
constexpr std::size_t most_dots_in_setting = 2000;

// The number of the first line that passes that limit. Dots in strings and comments do not count.
[[nodiscard]] std::optional<std::size_t> line_nested_too_deeply(std::string_view toml);

}  // namespace ijon
