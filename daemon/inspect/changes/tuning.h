// The numbers that bound the work on a diff.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijon::tuning {

// Each destination costs a search of the whole program, and a byte for each edge. In a larger diff,
// neighbouring blocks share one.
constexpr std::size_t most_destinations = 128;
// A comparison is on the way to a change if at most this many branches lie between them.
constexpr std::uint32_t most_near_branches = 3;

// Stretches of changed lines that a summary lists of each kind. The files have them all.
constexpr std::size_t most_listed_stretches = 30;

}  // namespace ijon::tuning
