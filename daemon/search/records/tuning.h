// The numbers that steer how an input's records are found.
#pragma once

#include <array>
#include <cstddef>

#include "model/cost.h"
#include "mutate/records/records.h"
#include "support/limits.h"

namespace ijon::tuning {

// ---- Learning the format ----

// A byte ends a line only if what it does to the counts, no more than so many other bytes do too,
// and if no more than so many kinds of control character have an effect of their own.
constexpr std::size_t most_like_terminators = 15;
constexpr std::size_t most_special_controls = 4;
// Any terminator but the line feed also needs this many bytes that all have just the same effect.
constexpr std::size_t least_ordinary_bytes = 128;

// The loop over the records is sought in an input's first so many units, which are lines or bytes.
// It must go round at least so often there. So many ways to divide the input are tested.
constexpr std::size_t most_sampled_units = 96;
constexpr std::size_t least_sampled_records = 4;
constexpr std::size_t most_tested_divisions = 44;
// The units of the start that all records have, where the loop goes round once that is read.
constexpr std::size_t most_lag = 4;
// The finest division is taken whose test doubles this part of the counts that the best one's does.
constexpr double least_part_of_best_score = 0.55;
// With more records than this for each unit, the units themselves are the records.
constexpr double records_in_a_plain_unit = 0.9;
// This many of the first lessons need no long entry, since each also makes up an input.
constexpr std::size_t first_lessons = 4;

// ---- Reading an input ----

// Bytes and lines that are added to an input, so that its last record is whole.
constexpr std::size_t padding_bytes = 40;
constexpr std::size_t padding_lines = 8;
// Prefixes that run together, and the most units of a record. What follows a longer one stays
// undivided.
constexpr std::size_t prefixes_in_a_batch = 8;
constexpr std::size_t most_record_units = 72;
// The same for what follows once an input has cost this many runs.
constexpr std::size_t most_runs_of_a_reading = 768;
// A verb's length is trusted once so many different records have had it, or that of all verbs.
constexpr unsigned agreements_on_a_verb = 2;
constexpr unsigned agreements_on_all_verbs = 24;

// Where a record may give its own length: in one, two or four bytes, after up to two others. Such a
// field is believed once it has fitted records of this many sizes.
constexpr auto length_fields = std::to_array<LengthField>({{0, 1},
                                                           {1, 2},
                                                           {2, 3},
                                                           {3, 4},
                                                           {4, 5},
                                                           {5, 6},
                                                           {0, 2},
                                                           {1, 3},
                                                           {2, 4},
                                                           {0, 4},
                                                           {1, 5},
                                                           {2, 6}});
constexpr std::size_t least_sizes_of_a_length = 5;
// Reading gets this part of a worker's time, after a first allowance.
constexpr double reading_share = 0.1;
constexpr Cost reading_allowance = Cost::milliseconds(20);

// A reading that finds no record counts this many times. A parser may have a loop that looks like
// one over records, and that few of its inputs get to.
constexpr double weight_of_a_vain_reading = 10;
// The memory of the inputs whose records are remembered, and the inputs that wait to be read.
constexpr std::size_t most_remembered_bytes = 32 * limits::mebibyte;
constexpr std::size_t most_waiting_inputs = 16;
// The last records of an entry that go into the pool.
constexpr std::size_t most_pooled_records = 8;

}  // namespace ijon::tuning
