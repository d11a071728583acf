// The numbers that decide whose turn it is, and for how long.
#pragma once

#include <chrono>
#include <cstddef>

#include "model/cost.h"

namespace ijon::tuning {

// ---- Between sites ----

// A site starts as if it had been finding things for this long, so that a few misses at the very
// start do not cut its share.
constexpr Cost benefit_of_doubt = Cost::microseconds(200);
// The part of the time that a flooding site gets, and the least that any other site gets. Neither
// is zero, since a site can only recover by running.
constexpr double throttled_share = 0.01;
constexpr double least_share = 0.002;
// A site counts as stalled once its weight has fallen below this, from 1 just after a find.
constexpr double stalled_weight = 0.3;

// In a small program nearly every new edge is a by-product of an annotation's progress, so edges
// get little time there. A program counts as large from this many entries that edges have brought.
constexpr double entries_of_a_large_program = 300;
// The part of the time that edges keep however little they find: the first in the smallest program,
// and the sum of the two in a large one.
constexpr double least_edge_share = 0.05;
constexpr double edge_share_for_size = 0.35;
// Edges weigh this many times less than an annotation in the smallest program, and the same in a
// large one.
constexpr double small_program_discount = 8;

// ---- Between the entries of a site ----

// An entry that brought only a new count joins as if it had had this many mutants, so that entries
// with new keys go first.
constexpr double mutants_before_a_count = 1000;
// The power of an entry that is not favoured, and of one that brought only a new count, as parts
// of the power of another.
constexpr double unfavoured_power = 0.2;
constexpr double minor_power = 0.1;
// The entries of each state together get as much time as those of the largest, unless that would
// raise their power by more than this. A start that fewer entries share has not shown itself to be
// a state.
constexpr double most_power_of_a_rare_state = 8;
constexpr std::uint32_t least_entries_of_a_state = 3;

// An entry whose own run costs this much has half the power, and a slower one less still. With
// equal time for all, a few very slow entries would leave the others hardly any executions.
constexpr Cost cost_that_halves_power = Cost::milliseconds(1);
// The power of the slot with a site's best value. A site's slots often measure one thing, such as
// the distance reached at each height, and then the leading slot is the likeliest to go further.
constexpr double leading_slot_power = 2;
// AFLFast's schedules bound an entry's power, and double it with each turn up to that bound.
constexpr double most_aflfast_power = 32;
constexpr double most_aflfast_doublings = 5;
// The mean frequency of features follows about this many of the latest turns.
constexpr double turns_in_mean_hits = 256;

// ---- Toward a diff ----

// The part of the time for the entries that are nearest to the changed code. The rest keeps the
// ordinary search going, since the shortest path in the graph may be one that no input can take.
constexpr double steered_share = 0.9;
// A destination to which all entries are equally near gets about this many times less than one with
// a single nearest entry.
constexpr double crowd_discount = 30;

// ---- One turn ----

// An entry's first turn has few mutants, since its first find makes a better parent than itself.
// Each later turn adds a part of all the mutants that it has had, up to the most.
constexpr double first_turn_mutants = 24;
constexpr double turn_growth = 0.25;
constexpr double most_turn_mutants = 256;
// The stages draw random numbers, so one attempt can be unlucky. They get an entry again after this
// many misses, and then each time that its misses have doubled so many times more.
constexpr std::size_t misses_before_stages_again = 4096;
constexpr unsigned stage_round_doublings = 2;
// The mutants of a turn while the corpus is still empty.
constexpr std::size_t mutants_without_entry = 8;
// What a mutant is taken to cost if its parent has not run yet.
constexpr Cost unknown_cost = Cost::microseconds(100);
// The other inputs that a turn can splice with. One in so many comes from the entries of plain
// edges, which are the most varied, and the rest from the entry's own site.
constexpr std::size_t partners = 4;
constexpr std::size_t one_partner_from_edges_in = 4;

// ---- The timeout, where the user sets none ----

// It is the base plus a multiple of the time of the input that was changed, since progress makes
// inputs slower.
constexpr double timeout_base_milliseconds = 20;
constexpr double timeout_factor = 5;
// For mutants, each timeout lowers the base, down to the least, and it regains a part of the time
// that the others take. The two balance when timeouts take about a tenth of the time.
constexpr double timeout_base_kept_by_a_timeout = 0.8;
constexpr double timeout_base_recovery = 0.025;
constexpr double least_timeout_base_milliseconds = 2;
constexpr double most_timeout_milliseconds = 10'000;
// The least that a run gets before it is believed to hang.
constexpr std::chrono::milliseconds least_patient_timeout{1000};
// A find may take nearly that long. It then gets this many times as long, for a busy machine.
constexpr double patience_factor = 2;

}  // namespace ijon::tuning
