// The numbers that steer the ranking of roadblocks and their trials.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijon::tuning {

// Operands that stayed this far apart will not meet by steps.
constexpr double least_hopeless_distance = 1 << 24;

// Records of a comparison, after which what its operands never did says something.
constexpr std::uint64_t least_telling_hits = 200;
// The same for the inputs that reach it. The queue keeps no input for an operand's value alone, so
// one or two show nothing of what mutation does to that.
constexpr std::uint64_t least_telling_inputs = 10;
// Distinct values that show a byte to come freely from the input.
constexpr std::size_t least_spread_bytes = 64;

// So many of the leading roadblocks are tried, each with proposals of different forms until one
// helps.
constexpr std::size_t tried_roadblocks = 3;
constexpr std::size_t proposals_of_a_roadblock = 2;
// Below this merit a proposal is no advice: such are the distances to an enumerator, to a byte of
// the input, or from a value that never moved.
constexpr double least_advised_merit = 0.12;
// The survey takes an input for each of so many roadblocks, and as many others.
constexpr std::size_t surveyed_roadblocks = 48;
// Unless the user gives a budget, a trial has about this many seconds' worth of executions at the
// speed of the replay, within these limits.
constexpr double trial_seconds = 3;
constexpr std::uint64_t least_trial_executions = 1000;
constexpr std::uint64_t most_trial_executions = 200000;

}  // namespace ijon::tuning
