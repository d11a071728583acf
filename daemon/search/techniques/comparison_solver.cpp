#include "search/techniques/comparison_solver.h"

#include <algorithm>
#include <bitset>

#include "mutate/numbers.h"

namespace ijon {

Sighting Sighting::of(std::span<const Comparison> comparisons, std::size_t index) {
  const Comparison& comparison = comparisons[index];
  const auto earlier =
      std::ranges::count(comparisons.first(index), comparison.place(), &Comparison::place);
  return {comparison, static_cast<std::size_t>(earlier)};
}

std::optional<Comparison> Sighting::in(const Run& run) const {
  std::size_t left = occurrence;
  for (const ijon_comparison& record : run.comparisons) {
    if (record.place != comparison.place() || left-- != 0) continue;
    const Comparison now(record);
    return now.kind() == comparison.kind() ? std::optional(now) : std::nullopt;
  }
  return std::nullopt;
}

bool ComparisonSolver::Influence::note(std::optional<std::size_t> position, const Run& run) {
  const std::optional<Comparison> now = sighting.in(run);
  if (!now) return false;
  const std::uint32_t bytes = differing_bytes(now->a(), sighting.comparison.a()) |
                              differing_bytes(now->b(), sighting.comparison.b());
  if (bytes == 0 || !position) return bytes != 0;
  if (positions.empty() || positions.back() != *position) {
    positions.push_back(*position);
    moved.push_back(0);
  }
  moved.back() |= bytes;
  return true;
}

Task ComparisonSolver::find_influences(const Bytes& input, std::vector<Influence>& influences) {
  part_.watch(influences.size() == 1 ? influences[0].sighting.comparison.place() : 0);
  const Moved moved = [&](std::optional<std::size_t> position, const Run& run, ByteView) {
    bool has_moved = false;
    for (Influence& influence : influences) has_moved |= influence.note(position, run);
    return has_moved;
  };
  co_await find_moving_bytes(cmplog_, part_, input, moved);
}

Ascent ComparisonSolver::ascent_of(const Bytes& input, const Influence& influence,
                                   Measure measure) {
  part_.watch(influence.sighting.comparison.place());
  Ascent ascent{.input = input,
                .height = (influence.sighting.comparison.*measure)(),
                .positions = influence.positions};
  ascent.max_length = part_.room(worker_.settings.max_length);
  ascent.measure = [sighting = influence.sighting, measure](const Run& run, ByteView) -> Height {
    const std::optional<Comparison> now = sighting.in(run);
    return now ? Height(((*now).*measure)()) : std::nullopt;
  };
  return ascent;
}

// A climb ends at equality, but a test such as `a > b` needs one step more.
Task ComparisonSolver::submit(const Ascent& ascent) {
  batch_.clear();
  batch_.add(ascent.input);
  const std::size_t nudged = std::min(ascent.positions.size(), tuning::most_nudged_bytes);
  for (const std::size_t at : std::span(ascent.positions).first(nudged)) {
    batch_.add(ascent.input)[at]++;
    batch_.add(ascent.input)[at]--;
  }
  const auto see = [&](std::size_t, const Run& run, ByteView input) {
    worker_.consider(run, input, turn_);
    worker_.runner.check_on_twins(run, input);
  };
  co_await part_.run_all(worker_.runner, batch_, see);
}

// Runs the batch, and takes the variant with the most bytes right if that has more than the ascent.
// Returns in `distinct` one variant for each value that the first wrong byte took.
Task ComparisonSolver::try_for_next_byte(Ascent& ascent, const Sighting& goal,
                                         std::vector<std::size_t>& distinct) {
  const std::uint64_t wrong = ascent.height / 8;
  std::bitset<256> is_seen;
  distinct.clear();
  const auto see = [&](std::size_t index, const Run& run, ByteView) {
    const std::optional<Comparison> now = goal.in(run);
    const std::uint64_t height = now ? now->matching_low_bits() : 0;
    if (height / 8 > ascent.height / 8) {
      ascent.height = height;
      ascent.input = to_bytes(batch_[index]);
    } else if (now && height / 8 == wrong && wrong < std::min(now->a().size(), now->b().size())) {
      const std::uint8_t difference = now->a()[wrong] ^ now->b()[wrong];
      if (!is_seen[difference]) distinct.push_back(index);
      is_seen.set(difference);
    }
  };
  co_await part_.run_all(cmplog_, batch_, see);
}

// For an operand of which each byte comes from a few of the input's, by whatever table or formula.
// It gets the bytes right from the first on. Each of those few gets every value, and if that is not
// enough, two of them get every pair of the values that made a difference.
Task ComparisonSolver::decode(Ascent& ascent, const Influence& influence) {
  struct Digit {
    std::size_t at;
    std::vector<std::size_t> values;
  };
  if (ascent.input.size() * (UINT8_MAX + 1) > tuning::solver_batch_bytes) co_return;
  for (std::uint64_t wrong = 0; (wrong = ascent.height / 8) < IJON_OPERAND_BYTES;) {
    std::vector<Digit> digits;
    for (std::size_t index = influence.positions.size();
         index-- > 0 && ascent.height / 8 == wrong && digits.size() < tuning::most_digits;) {
      if ((influence.moved[index] >> wrong & 1U) == 0) continue;
      Digit& digit = digits.emplace_back(Digit{influence.positions[index]});
      batch_.clear();
      for (unsigned value = 0; value <= UINT8_MAX; value++)
        batch_.add(ascent.input)[digit.at] = value;
      co_await try_for_next_byte(ascent, influence.sighting, digit.values);
    }
    if (ascent.height / 8 > wrong) continue;
    std::erase_if(digits, [](const Digit& digit) { return digit.values.size() < 2; });
    if (digits.size() < 2) break;
    const std::size_t pairs = digits[0].values.size() * digits[1].values.size();
    if (pairs > tuning::most_digit_pairs ||
        pairs * ascent.input.size() > tuning::solver_batch_bytes)
      break;
    batch_.clear();
    for (const std::size_t first : digits[0].values) {
      for (const std::size_t second : digits[1].values) {
        const auto variant = batch_.add(ascent.input);
        variant[digits[0].at] = first;
        variant[digits[1].at] = second;
      }
    }
    co_await try_for_next_byte(ascent, influence.sighting, digits[0].values);
    if (ascent.height / 8 == wrong) break;
  }
}

Task ComparisonSolver::approach(const Bytes& input, const Influence& influence, bool& is_solved) {
  const Comparison& start = influence.sighting.comparison;
  for (const Measure measure : {&Comparison::nearness, &Comparison::matching_low_bits}) {
    if (measure == &Comparison::nearness && !start.is_numeric()) continue;
    Ascent ascent = ascent_of(input, influence, measure);
    Strategy last =
        Strategy::decoding;  // of those that were tried, which gets the credit for a find
    if (measure == &Comparison::nearness) {
      ascent.most_runs = tuning::distance_climb_runs;
      ascent.is_distance = true;
    } else {
      if (!start.is_numeric()) co_await worker_.apply(last, decode(ascent, influence));
      ascent.most_runs = 256 * std::min(2 * ascent.positions.size(), tuning::most_swept_bytes);
      // Sweeps seldom turn a number, so they are kept for an entry that has long been stuck.
      if (start.is_numeric() && turn_.entry.stage_rounds < tuning::rounds_before_sweeping_numbers)
        ascent.most_runs = std::min(ascent.most_runs, tuning::distance_climb_runs);
    }
    const Strategy climbing =
        measure == &Comparison::nearness ? Strategy::distance_climb : Strategy::bit_climb;
    if (ascent.height != ascent.top && worker_.uses(climbing)) last = climbing;
    co_await worker_.apply(climbing, climb(cmplog_, part_, ascent, worker_.random));
    if (ascent.height == (start.*measure)()) continue;
    co_await worker_.apply(last, submit(ascent));
    is_solved = ascent.height == ascent.top;
    if (is_solved) break;
  }
}

// No byte moves an operand if the program had run out of input when it read that, as happens to
// FuzzedDataProvider, which reads from both ends. This looks for a place where more bytes reach the
// operand, if need be behind a delimiter. It changes both `input` and `goal` if there is one.
Task ComparisonSolver::feed(Bytes& input, Sighting& goal,
                            const std::vector<Comparison>& comparisons) {
  const Bytes delimiters = delimiters_in(comparisons, tuning::most_delimiters);
  batch_.clear();
  Bytes filling(tuning::feeding_bytes);
  if (input.size() + filling.size() > part_.room(worker_.settings.max_length)) co_return;
  const std::size_t bytes_for_a_place = (delimiters.size() + 1) * (input.size() + filling.size());
  const std::size_t places =
      std::min(tuning::most_feeding_places, tuning::solver_batch_bytes / bytes_for_a_place);
  if (places == 0) co_return;
  const std::size_t stride = input.size() / places + 1;
  for (std::size_t at = 0; at <= input.size(); at += stride) {
    for (std::size_t delimiter = 0; delimiter <= delimiters.size(); delimiter++) {
      for (std::uint8_t& byte : filling) byte = static_cast<std::uint8_t>(worker_.random.next());
      if (delimiter < delimiters.size()) filling[0] = delimiters[delimiter];
      Bytes fed = input;
      fed.insert(fed.begin() + static_cast<std::ptrdiff_t>(at), filling.begin(), filling.end());
      batch_.add(fed);
    }
  }
  part_.watch(goal.comparison.place());
  const Influence before{goal};
  const auto see = [&](std::size_t index, const Run& run, ByteView) {
    const std::optional<Comparison> now = goal.in(run);
    if (!now || !Influence(before).note(std::nullopt, run)) return;
    goal.comparison = *now;
    input = to_bytes(batch_[index]);
  };
  co_await part_.run_all(cmplog_, batch_, see);
}

Task ComparisonSolver::feed_and_approach(const Bytes& input, Problem& problem,
                                         const std::vector<Comparison>& comparisons) {
  Bytes fed = input;
  std::vector<Influence> influences{{problem.goal}};
  co_await feed(fed, influences[0].sighting, comparisons);
  if (fed == input) co_return;
  co_await find_influences(fed, influences);
  if (!influences[0].positions.empty()) co_await approach(fed, influences[0], problem.is_solved);
}

// Changes the guard's bytes in pairs, so that the guard goes on holding.
Task ComparisonSolver::climb_with_guard(const Bytes& input, Problem& problem,
                                        const Influence& guard) {
  for (const Measure measure : {&Comparison::nearness, &Comparison::matching_low_bits}) {
    if (problem.is_solved || !problem.goal.comparison.is_numeric()) break;
    Ascent ascent = ascent_of(input, {problem.goal, guard.positions}, measure);
    co_await climb_in_pairs(cmplog_, part_, ascent, worker_.random);
    if (ascent.input != input) co_await submit(ascent);
    problem.is_solved = ascent.height == ascent.top;
  }
}

Task ComparisonSolver::solve(const Bytes& input, const std::vector<Comparison>& comparisons,
                             std::vector<Problem>& problems) {
  // Those of the goals, and then those of the guards that there are.
  std::vector<Influence> influences;
  influences.reserve(2 * problems.size());
  for (const Problem& problem : problems) influences.push_back({problem.goal});
  for (const Problem& problem : problems) {
    if (problem.guard) influences.push_back({*problem.guard});
  }
  co_await find_influences(input, influences);

  for (std::size_t index = 0, next_guard = problems.size(); index < problems.size(); index++) {
    Problem& problem = problems[index];
    const Influence* guard = problem.guard ? &influences[next_guard++] : nullptr;
    const Influence& influence = influences[index];
    if (!influence.positions.empty()) co_await approach(input, influence, problem.is_solved);
    if (problem.is_solved || !problem.deserves_effort) continue;

    if (guard != nullptr && guard->positions.size() <= tuning::most_paired_bytes) {
      co_await worker_.apply(Strategy::paired_climb, climb_with_guard(input, problem, *guard));
    }
    if (problem.is_solved || !influence.positions.empty()) continue;
    co_await worker_.apply(Strategy::feeding, feed_and_approach(input, problem, comparisons));
  }
}

}  // namespace ijon
