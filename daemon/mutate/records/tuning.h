// The numbers that steer the editing of records. The odds of the edits are in record_edits.cpp.
#pragma once

#include <cstddef>

namespace ijon::tuning {

// The pool of records.
constexpr std::size_t most_verbs = 512;
constexpr std::size_t most_examples_of_a_verb = 8;
constexpr std::size_t most_pooled_record_bytes = 512;

// The records that one edit may add. That passes 256, where small tables and counters overflow.
constexpr std::size_t most_added_records = 320;
// No edit adds any to an input that has this many.
constexpr std::size_t most_records = 1024;
// A mutant ends once it is this many bytes longer than its parent.
constexpr std::size_t most_growth_by_records = 6000;
// The room for the records that one mutant's edits write.
constexpr std::size_t bytes_of_new_records = 1 << 16;

// A generated sequence uses up to so many verbs, and up to so many values for each argument. With
// few of each, its records work on the same objects, and one verb can outweigh its opposite.
constexpr std::size_t most_generated_verbs = 16;
constexpr std::size_t most_generated_values = 64;

}  // namespace ijon::tuning
