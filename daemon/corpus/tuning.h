// The numbers that decide what a kept input is worth.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijon::tuning {

// An input that takes a known edge a new number of times is worth this part of one with a new edge.
constexpr float worth_of_a_count = 0.25F;

// A feature is rare if few sampled runs reach it. A kept input that passes the feature on its way
// to something new counts as this many such runs, since the search has evidently moved beyond it.
constexpr std::uint32_t hits_of_an_entry = 8;

// An entry's price is its cost times its length plus these bytes. They keep the length from
// deciding alone among very short inputs.
constexpr std::size_t price_padding_bytes = 16;

// A shorter input must end in this many of the same bytes as the input that it stands in for, which
// is a sign that it too stops at the frontier.
constexpr std::size_t shared_ending_bytes = 2;

// A slot whose new values fail to come back on a second run this many times is left as it is, and
// its later values count as no progress.
constexpr int most_unstable_values = 3;

}  // namespace ijon::tuning
