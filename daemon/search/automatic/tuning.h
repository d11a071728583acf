// The numbers that steer the choice of automatic annotations.
#pragma once

#include <cstddef>
#include <cstdint>

#include "model/cost.h"

namespace ijon::tuning {

// ---- When ----

// A worker looks at the selection after this much work.
constexpr Cost selection_gap = Cost::microseconds(500);
// Edges have dried up after this long without a find, and this many executions.
constexpr Cost least_dry_spell = Cost::milliseconds(20);
constexpr double executions_in_a_dry_spell = 4096;
// The part of the time that trials get is this factor times the dry spell's part of the campaign's
// age, within the least and the most. So they take little while edges still come now and then.
constexpr double trial_share_factor = 2;
constexpr double least_trial_share = 0.08;
constexpr double most_trial_share = 0.85;

// What plain fuzzing finds by chance is judged by about this last part of the campaign's age.
constexpr double recent_part_of_age = 0.125;

// ---- Surveys ----

constexpr std::size_t surveyed_inputs = 64;
// Further inputs that each reach a roadblock, and the new entries that run only to show which
// branches have turned.
constexpr std::size_t surveyed_witnesses = 32;
constexpr std::size_t most_unseen_inputs = 1024;
// An entry is left out if it costs more than this many times the cheapest, plus the base. A few
// such would take longer than all the rest.
constexpr double surveyed_cost_factor = 100;
constexpr Cost surveyed_cost_base = Cost::milliseconds(50);
// These run a second time, to show which variables do not depend on the input alone.
constexpr std::size_t repeated_inputs = 8;
// The hits of a probe in one run that are counted, and that are watched.
constexpr std::uint32_t counted_hits = 4096;
constexpr std::uint32_t watched_hits = 64;
// A survey of a large program takes a random part of its probes.
constexpr std::size_t most_counted_probes = 50'000;
constexpr std::size_t most_watched_variables = 30'000;
constexpr std::size_t most_variables_of_a_probe = 64;
constexpr std::size_t most_variables_of_a_branch = 24;
// A variable's values are told apart up to this many.
constexpr std::size_t most_distinct_values = 256;
// Reading a survey's runs takes about as long again as they do.
constexpr double survey_cost_factor = 2;
// There is a new survey once trials have taken this many times as long as the last one did, and
// this many have begun.
constexpr double trials_per_survey_cost = 16;
constexpr unsigned trials_per_survey = 4;

// ---- What a variable looks like ----

// A trait counts if it shows in this part of the runs or values.
constexpr double nearly_all = 0.9;
// A hash's successive values differ by numbers with at least this many set bits, on average.
constexpr double hash_jump_bits = 11;
// The start of an input that is searched for a variable's values.
constexpr std::size_t searched_input_bytes = 256;

// ---- What a roadblock depends on ----

// What it tests has a weight of 1, and what the branches before it test has the first figure. What
// a variable is computed from, or assigned under, has the second figure times its weight.
constexpr double weight_of_a_guard = 0.7;
constexpr double weight_of_a_source = 0.6;
constexpr double least_dependence = 0.3;
constexpr std::size_t most_dependences = 32;
// A roadblock's variables are also looked for at every other probe. That is slow, so a survey does
// it for at most this many roadblocks.
constexpr std::size_t roadblocks_sought_elsewhere = 64;
constexpr std::size_t keys_of_a_distance = 3;

// ---- Proposals ----

constexpr std::size_t most_parts_of_a_tuple = 8;

// The variables of a probe that are combined with each other.
constexpr std::size_t combined_variables = 6;
// Beyond so many values a variable is a quantity, to be climbed or put in buckets.
constexpr std::size_t most_values_of_a_state = 64;
constexpr double buckets_in_seen_range = 8;
// IJON_RECENT gets the greatest length at which it can have no more than this many values.
constexpr double most_histories = 12'000;
constexpr std::size_t longest_history = 6;
constexpr std::size_t most_proposals = 2048;
// The inputs that give a trial its first entries.
constexpr std::size_t examples_of_a_proposal = 8;
// A proposal's merit is divided by this for each time that its text has been tried.
constexpr double retry_discount = 6;

// ---- Trials ----

// A trial runs in periods, in which its annotation is the only automatic one that is awake. A
// period ends after one unit without a find. The unit is this long, or this many executions, or
// this part of the campaign's age, whichever is most. Each period may be twice as long as the one
// before.
constexpr Cost least_period = Cost::milliseconds(10);
constexpr double executions_in_a_period = 2048;
constexpr double period_part_of_age = 0.0005;
constexpr unsigned most_period_doublings = 3;
constexpr std::size_t most_trials_at_once = 6;
// A trial that aims at a roadblock gets this many times the share of another.
constexpr double weight_for_a_roadblock = 3;
// A trial's promise is the time up to its last find, as a part of all its time. Below the first
// figure it makes way for a new one, and below the second it is retired.
constexpr double stalled_promise = 0.5;
constexpr double hopeless_promise = 0.15;
// An annotation is kept for steady progress if it has this promise after this many periods.
constexpr double steady_promise = 0.8;
constexpr unsigned steady_periods = 4;
// It is kept for new edges if it found more than this many times what plain fuzzing would have.
constexpr double edge_advantage = 2;
// The files that kept annotations may add to the queue: in a period, each, and all together.
constexpr std::size_t most_files_of_a_period = 1024;
constexpr std::size_t most_files_of_an_annotation = 4096;
constexpr std::size_t most_automatic_files = 16'384;
// Under --diff, a proposal in a function on the way to the change counts this many times more.
constexpr double merit_near_a_change = 20;
// The memory for the values of all automatic annotations, and for their inputs that have no file.
constexpr std::size_t most_held_bytes = std::size_t{48} << 20U;

}  // namespace ijon::tuning
