// The named parts of the search: stages, ways of solving a comparison, and edits. Each has a count
// of its runs, cost and finds, and `--without` switches it off.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ijon {

// The edits follow these, and are numbered by `strategy_named`.
enum class Strategy : std::uint8_t {
  other,  // what cannot be switched off, such as running the seeds
  trimming,
  annotation_climb,
  outlines,
  size_fields,
  next_line,
  next_record,
  comparisons,
  colouring,
  replacement,
  guard_repair,
  decoding,
  distance_climb,
  bit_climb,
  paired_climb,
  feeding,
  recombination,
  records,
  variation,
  limits,
  length_bounds,
  solver,
};

// The names of the strategies that are switched off.
using Without = std::span<const std::string>;

// By number.
[[nodiscard]] const std::vector<std::string>& strategy_names();
// `other` if there is none of that name.
[[nodiscard]] Strategy strategy_named(std::string_view name);
// The edits of one table have consecutive numbers.
[[nodiscard]] constexpr Strategy after(Strategy first, std::size_t index) {
  return static_cast<Strategy>(static_cast<std::size_t>(first) + index);
}
[[nodiscard]] bool is_on(Strategy strategy, Without without);

// Throws UsageError if a name is unknown, or if some kind of mutation would have no edit left.
void check_without(Without without);

// The priors of a table of edits, with 0 for those that are switched off.
template <class Table, class Prior>
[[nodiscard]] std::vector<float> priors_of(const Table& edits, Prior prior, Without without) {
  std::vector<float> priors;
  priors.reserve(edits.size());
  for (const auto& edit : edits) {
    priors.push_back(is_on(strategy_named(edit.name), without) ? edit.*prior : 0);
  }
  return priors;
}

}  // namespace ijon
