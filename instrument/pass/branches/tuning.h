// The numbers that bound the branch table, and the time that it takes to write.
#pragma once

#include <cstddef>

namespace ijon::pass::tuning {

// Steps from a value to what it was made of. Beyond them it is "..." in words, and "?" in a flow.
constexpr int most_spelling_depth = 20;
constexpr int most_flow_depth = 5;

// Characters of a call's arguments that are shown.
constexpr std::size_t longest_arguments = 48;

// Blocks between the start of a statement and a branch that can be annotated.
constexpr int most_guards = 5;

// Numbers that are read from the initialiser of one global.
constexpr unsigned most_first_values = 256;

}  // namespace ijon::pass::tuning
