// The numbers that bound the search for what can turn a branch.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijon::tuning {

// Distinct numbers in one cell, beyond which it may hold anything. An enum of tokens has to fit.
constexpr std::size_t most_values = 200;
// The same for the result of arithmetic, so that a counter soon gets there.
constexpr std::size_t most_computed_values = 8;

// A bound of this size or more guards against overflow. No count or length gets there by steps.
constexpr std::int64_t least_huge_bound = 1 << 29;

// Copies between local variables that are followed back from a branch to the memory that it tests.
constexpr int most_copies_followed = 2;

// Runs that are looked at alone for one block that may not have ended, and blocks that are looked
// at over all such runs.
constexpr unsigned most_runs_for_a_block = 12;
constexpr std::size_t most_blocks_in_single_runs = 5'000'000;

// A shorter array is rarely room for output, and its length is too common a number to recognise.
constexpr std::uint64_t least_buffer_length = 16;

}  // namespace ijon::tuning
