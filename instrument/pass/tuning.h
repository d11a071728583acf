// The numbers that bound what probes add to a program, and to the time that it takes to compile.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijon::pass::tuning {

// Of one type. Members cost room in the table, but no code.
constexpr std::size_t most_members = 256;
// A longer array is data, not state.
constexpr std::uint64_t most_array_elements = 16;
constexpr std::size_t most_globals = 64;

// Each operand is some code, and keeps a value alive up to its probe.
constexpr std::size_t most_operands = 10;
constexpr std::size_t most_subjects = 16;

// A line that assigns to a variable in this many blocks is taken for an unrolled loop.
constexpr std::size_t least_unrolled_rounds = 3;

// How many pointers a name may lead through, as `a->b->c` does two.
constexpr int most_name_depth = 3;
// The blocks that are searched for the assignment that a variable had last.
constexpr std::size_t most_searched_blocks = 200;

// A comparison with a constant gets a probe if that is at least this large, or the second figure
// if the other side has no name. Mutation alone reaches smaller ones.
constexpr std::uint64_t least_named_bound = 16;
constexpr std::uint64_t least_unnamed_bound = 256;

}  // namespace ijon::pass::tuning
