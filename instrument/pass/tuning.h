// The numbers that bound what probes add to a program, and to the time that it takes to compile.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijon::pass::tuning {

// Of one type. Members cost room in the table, but no code.
constexpr std::size_t most_members = 256;
// A longer array is data, not state.
constexpr std::uint64_t most_array_elements = 16;
constexpr std::size_t most_globals = 256;
// Pointers are followed until the layouts take this much more room than the rest of the table.
constexpr std::size_t least_bytes_for_layouts = 32 << 10;

// Each operand is some code, and keeps a value alive up to its probe.
constexpr std::size_t most_operands = 16;
// Branches and inlined functions are many, so their probes take only this many for what is in
// scope.
constexpr std::size_t most_spare_operands = 4;
constexpr std::size_t most_parts = 5;  // of a condition
// In more loops than this, a branch gets a probe only if it is hard, and a limit or an inlined
// function gets none. State changes in a program's outer loops, and its time goes in the inner
// ones.
constexpr unsigned deepest_loop_of_a_branch = 2;
constexpr unsigned deepest_loop_of_a_limit = 1;
constexpr unsigned deepest_loop_of_an_exit = 1;
constexpr std::size_t most_inlined_exits = 4;
// What a value depends on is sought in this many instructions, and in this many branches before it.
constexpr std::size_t most_sliced_values = 48;
constexpr std::size_t most_guards = 3;
constexpr std::size_t most_dependences = 16;
constexpr std::size_t most_subjects = 16;

// Of a new object, so that watching a function with a large frame stays quick.
constexpr std::uint64_t most_filled_bytes = 64 << 10;

// A line that assigns to a variable in this many blocks is taken for an unrolled loop.
constexpr std::size_t least_unrolled_rounds = 3;

// How many pointers a name may lead through, as `a->b->c` does two.
constexpr int most_name_depth = 3;
// The blocks that are searched for the assignment that a variable had last.
constexpr std::size_t most_searched_blocks = 200;

// A comparison with a constant is hard if that is at least this large, or the second figure
// if the other side has no name. Mutation alone reaches smaller ones.
constexpr std::uint64_t least_named_bound = 16;
constexpr std::uint64_t least_unnamed_bound = 256;

}  // namespace ijon::pass::tuning
