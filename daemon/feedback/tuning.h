// The numbers that decide what counts as new feedback.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace ijon::tuning {

// A feature that fails to come back on a second run this many times is treated as seen, so that it
// causes no more second runs.
constexpr int most_unstable_runs = 3;

// Slots that a worker's cache holds before it is emptied. A site may use any number of keys.
constexpr std::size_t most_cached_slots = 1 << 17;

// The values that it may hold when an annotation is put on probes. Most are then those of automatic
// annotations that have been retired.
constexpr std::size_t most_cached_values = 1 << 18;

// The slots of an automatic goal, which do not count towards --slots.
constexpr std::size_t slots_of_an_automatic_goal = 64;

// A site is judged for flooding once in this many sampled runs that reach it.
constexpr std::uint32_t flood_window = 64;

// A site floods if it has brought `inputs` entries, and over `part` of the sampled runs are still
// new there.
struct FloodRule {
  std::uint32_t inputs;
  double part;
};
// This early rule counts the runs in which most of the site's values are new. An honest site can
// have something new in most runs for a while, but each run also repeats many old values.
constexpr FloodRule flood_of_mostly_new{3000, 0.85};
// These count the runs with any new value, and grow stricter as the site's entries pile up.
constexpr std::array<FloodRule, 2> floods_of_any_new = {{{12'000, 0.5}, {30'000, 0.2}}};
// With this many entries a site counts as flooding whatever its runs show.
constexpr std::uint32_t most_inputs_of_a_site = 150'000;
// A flooding site recovers once no more than this part of the sampled runs are new there.
constexpr double flood_recovery_part = 0.05;
// Entries that a site may still bring while it floods.
constexpr std::uint32_t most_let_through = 100;

}  // namespace ijon::tuning
