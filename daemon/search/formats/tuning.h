// The numbers that steer how a turn's mutants are made.
#pragma once

#include <cstddef>

#include "model/cost.h"
#include "support/limits.h"

namespace ijon::tuning {

// No more mutants are added to a batch of this many bytes. Havoc plans for a quarter of it, from
// the parents' lengths, but mutants can be much longer than their parents.
constexpr std::size_t most_mutant_bytes = limits::mebibyte;

// On the fastest targets mutation takes most of the time, and it is twice as quick when the same
// recipe is used again. So a recipe is repeated until its mutants cost this much, but no more than
// so many times, and a turn still has at least about so many recipes.
constexpr CompactCost cost_of_a_recipe{Cost::microseconds(2)};
constexpr float most_recipe_repeats = 16;
constexpr std::size_t least_recipes_in_a_turn = 16;
// A recombined mutant takes as long to make as this many of havoc's, so its recipe is repeated
// less.
constexpr std::size_t havoc_mutants_per_recombined = 4;

// A typed test edits the mutants of one turn in so many itself. Such a mutant runs for longer than
// its parent, and so counts for several. One in so many of them has no parent at all.
constexpr std::size_t one_ordered_turn_in = 2;
constexpr std::size_t mutants_for_an_order = 2;
constexpr std::size_t one_new_case_in = 3;

// A harness that has only its own crossover gets one turn in so many.
constexpr std::size_t one_crossover_turn_in = 8;
// The tokens from the dictionary, and as many from comparisons, that LLVMFuzzerMutate gets in a
// turn.
constexpr std::size_t most_tokens_for_a_harness = 32;
// Without --max-len, a harness's mutant may be twice as long as its parent and partner together,
// plus these bytes. Many mutators fill whatever room they get, and a mebibyte would make them slow.
constexpr std::size_t harness_growth_bytes = 4096;

// Of the mutants that change the bytes of one message, one in so many does so in a new last one.
constexpr std::size_t one_new_message_in = 4;
// One mutant in so many gets a directive, for one of so many clients. A binary value is sought in
// so many bytes of a reply, which hold the header of most protocols.
constexpr std::size_t one_directive_in = 12;
constexpr std::size_t mutated_clients = 3;
constexpr std::size_t most_carried_offset = 32;
// A line without its ending mostly runs into the next, and spoils both.
constexpr std::size_t one_changed_line_ending_in = 16;
// Mutation adds no message to a session beyond the most. An edit of records may always add the
// least.
constexpr std::size_t least_new_messages = 8;
constexpr std::size_t most_messages = 128;
// The messages of an entry in which comparisons are solved. Each costs some hundred runs.
constexpr std::size_t most_solved_messages = 8;
// The attempts in one round of trimming a session.
constexpr std::size_t most_inner_removals = 16;

}  // namespace ijon::tuning
