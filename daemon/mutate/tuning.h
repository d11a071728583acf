// The numbers that steer mutation. The odds of the single edits are in their table, in edits.cpp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "mutate/focus.h"

namespace ijon::tuning {

// ---- Priors: the relative odds of each choice before anything has been learnt ----

// The edits in one mutant: none (it only gets a tail), 1, 2, 4 and 8.
constexpr std::array<float, 5> depth_priors = {2, 8, 4, 2, 1};
// A goal's mutant may instead be rewound: it loses some of its end, and gets a long tail. The best
// input of a goal often ends in a failure that was decided a little earlier, such as a jump that
// began too soon.
constexpr std::array<float, 6> goal_depth_priors = {2, 8, 4, 2, 1, 12};
// The length of a block: 1 byte, up to 4, up to 16, up to 64, and more.
constexpr std::array<float, 5> scale_priors = {8, 9, 7, 3, 1};
constexpr std::array<std::size_t, 4> scale_limits = {1, 4, 16, 64};
// No tail, or one of each of those lengths.
constexpr std::array<float, 6> tail_priors = {20, 3, 4, 4, 3, 1};
// In the order of Placement.
constexpr std::array<float, placement_count> placement_priors = {4, 2, 5, 1};

// ---- Learning ----

// The part of every choice that stays as the priors have it, so that no option dies out.
constexpr float unlearnt_part = 0.2F;
// About how many successes are remembered, and how many the priors count as.
constexpr float remembered_successes = 64;
constexpr float prior_successes = 6;
// After this many misses, half of an entry's mutants go by the priors alone. What was learnt has
// evidently stopped working for that entry.
constexpr std::uint64_t misses_of_a_stale_entry = 512;
// Changes of these lengths, in bytes, are kept as tokens if they brought something new. One byte
// is learnt as a byte value instead, and a long change is unlikely to fit elsewhere.
constexpr std::size_t least_snippet_bytes = 2;
constexpr std::size_t most_snippet_bytes = 16;
constexpr std::size_t most_snippets = 256;

// The inputs whose outlines are remembered, and as many whose size fields are.
constexpr std::size_t most_notes = 4096;
// A wrong length is a test too, and a field may be a false one.
constexpr std::size_t one_wrong_length_in = 4;

// ---- Where to mutate, in bytes ----

// How far from the end an edit "at the end" may lie. An entry that keeps missing is a dead end,
// whose mistake lies further back, so this grows by a byte for every so many misses.
constexpr std::uint64_t end_reach = 8;
constexpr std::uint64_t misses_per_end_byte = 16;
// The same for how much a rewound mutant may lose.
constexpr std::uint64_t rewind_reach = 48;
constexpr std::uint64_t misses_per_rewound_byte = 8;
// A rewound mutant's tail makes up for what it lost, and adds between this and twice this.
constexpr std::size_t rewind_extension = 64;
// What counts as an input's head, where formats keep their sizes and flags.
constexpr std::size_t head_bytes = 64;
// How far an edit may lie from an offset at which an earlier one paid.
constexpr std::size_t hot_reach = 8;
// One such edit in so many lies exactly on the offset. Of the others, one in so many lies before
// it.
constexpr std::size_t one_exactly_hot_in = 2;
constexpr std::size_t one_before_hot_in = 3;
// Room in a mutant for edits whose length is not known beforehand, such as tokens.
constexpr std::size_t spare_bytes = 256;
constexpr std::size_t spare_bytes_for_stretches = 1024;

// ---- Recombining text ----

// Havoc, and recombination. The second is low, since on binary formats it brings little.
constexpr std::array<float, 2> way_priors = {4, 1};
// The edits in one recombined mutant: 1, 2 and 4.
constexpr std::array<float, 3> recombination_depth_priors = {6, 3, 1};
// Havoc leaves stray bytes in text, so not all need be printable.
constexpr double printable_part_of_text = 0.75;
// A bracket or quote that is not closed within this many bytes is taken to stay open.
constexpr std::size_t most_lexeme_bytes = 1024;
constexpr std::size_t most_stretch_lexemes = 16;
// Changing what an entry was kept for leads to its neighbours, such as the next keyword.
constexpr std::size_t one_edit_outside_gaps_in = 2;
// Most repetitions and nestings are single. The others add up to this many bytes.
constexpr std::size_t one_long_repetition_in = 4;
constexpr std::size_t most_recombined_growth = 512;
// Words must sometimes run together, as in "0x" and "1f".
constexpr std::size_t one_fused_word_in = 8;
// Of the program's own strings: how many words and phrases are kept, and of what lengths.
constexpr std::size_t most_program_strings = 16'384;
constexpr std::size_t least_word_bytes = 2;
constexpr std::size_t most_phrase_bytes = 400;

// ---- Editing records ----

// The edits of bytes and those of records, for a program that reads records.
constexpr std::array<float, 2> record_way_priors = {2, 3};
// The edits in one mutant: 1, 2, 3 and 4. One mutant in so many then gets a few more records.
constexpr std::array<float, 4> record_depth_priors = {8, 5, 2, 1};
constexpr std::size_t one_appended_ending_in = 3;

// ---- Other ----

// Mutation soon finds a number that is no further than this from the one that it has.
constexpr std::uint64_t most_guessed_distance = 255;

// A length that a program compares may leave out a header of up to this many bytes.
constexpr std::size_t longest_header = 16;

}  // namespace ijon::tuning
