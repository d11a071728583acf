#include "search/records/loops.h"

#include <set>

#include "search/records/hit_counts.h"
#include "search/records/tuning.h"

namespace ijon {
namespace {

struct Division {
  RecordLoop loop;
  std::size_t steps = 0;
  std::vector<std::size_t> bounds;  // in units: where each whole record starts, and the last ends
  std::size_t score = 0;            // the counts that doubled in its test
};

// The lengths of the prefixes at which a count goes up. Empty if it ever falls, or jumps.
std::vector<std::size_t> steps_of(std::uint64_t key, const std::vector<HitCounts>& prefixes) {
  std::vector<std::size_t> steps;
  for (std::size_t size = 1; size < prefixes.size(); size++) {
    const std::int64_t step = prefixes[size][key] - prefixes[size - 1][key];
    if (step == 1) {
      steps.push_back(size);
    } else if (step != 0) {
      return {};
    }
  }
  return steps;
}

// A count that goes up in steps of one. Of those that do so at the same prefixes, only one is
// listed.
struct Counter {
  std::uint64_t key = 0;
  std::vector<std::size_t> steps;
};

std::vector<Counter> list_counters(const std::vector<HitCounts>& prefixes,
                                   const std::optional<RecordLoop>& present) {
  std::vector<std::uint64_t> keys;
  if (present) keys.push_back(present->key);
  for (const HitCounts::Item& item : prefixes.back().items()) keys.push_back(item.first);
  std::set<std::vector<std::size_t>> seen;
  std::vector<Counter> counters;
  for (const std::uint64_t key : keys) {
    std::vector<std::size_t> steps = steps_of(key, prefixes);
    if (steps.size() > 1 && seen.insert(steps).second) counters.push_back({key, std::move(steps)});
  }
  return counters;
}

// The finest come first.
std::vector<Division> list_divisions(const std::vector<Counter>& counters) {
  std::vector<Division> divisions;
  for (const auto& [key, steps] : counters) {
    if (steps.size() < tuning::least_sampled_records) continue;
    const auto add_with_lag = [&](std::size_t lag) {
      std::vector<std::size_t> starts = steps;
      for (std::size_t& start : starts) start -= lag;
      divisions.push_back({{key, lag, starts[0] > 0}, steps.size(), starts});
    };
    std::vector<std::size_t> ends = steps;
    ends.insert(ends.begin(), 0);
    add_with_lag(1);
    divisions.push_back({{key, 0, false}, steps.size(), ends});
    // The loop may take a fixed start, such as a verb and a name, and some verbs then take more.
    if (steps[0] > 1 && steps[0] <= tuning::most_lag && steps.back() > steps[0] * steps.size())
      add_with_lag(steps[0]);
    // The first record cannot be told from a head before it, and so joins that.
    divisions.push_back({{key, 0, true}, steps.size(), steps});
  }
  std::ranges::stable_sort(divisions, std::greater{}, &Division::steps);
  divisions.resize(std::min(divisions.size(), tuning::most_tested_divisions));
  return divisions;
}

Bytes with_doubled_records(const Units& units, const std::vector<std::size_t>& bounds) {
  RecordSequence sequence{units.record(0, bounds[0])};
  for (std::size_t index = 1; index < bounds.size(); index++) {
    sequence.records.insert(sequence.records.end(), 2,
                            units.record(bounds[index - 1], bounds[index]));
  }
  Bytes input;
  join_records(sequence, SIZE_MAX, input);
  return input;
}

std::size_t score_of(const Division& division, const std::vector<Counter>& counters,
                     const std::vector<HitCounts>& prefixes, const HitCounts& doubled) {
  const HitCounts& before = prefixes[division.bounds.front()];
  const HitCounts& after = prefixes[division.bounds.back()];
  const auto has_doubled = [&](std::uint64_t key) {
    const std::int64_t gain = after[key] - before[key];
    return gain > 0 && doubled[key] - after[key] == gain;
  };
  return has_doubled(division.loop.key)
             ? std::ranges::count_if(counters, has_doubled, &Counter::key)
             : 0;
}

// Null if none passes. Among equally fine ones, one with no head is preferred, and then the better
// score.
const Division* choose_division(const std::vector<Division>& divisions) {
  const auto best = static_cast<double>(std::ranges::max(divisions, {}, &Division::score).score);
  const auto rank = [](const Division& division) {
    return std::tuple{division.steps, !division.loop.has_head, division.score};
  };
  const Division* chosen = nullptr;
  for (const Division& division : divisions) {
    if (division.score == 0 ||
        static_cast<double>(division.score) < tuning::least_part_of_best_score * best)
      continue;
    if (chosen == nullptr || rank(division) > rank(*chosen)) chosen = &division;
  }
  return chosen;
}

}  // namespace

Task LoopFinder::examine(Runner& cmplog, ByteView input, RecordFormat& format) {
  const Units units(input, format, false);
  const std::size_t count = std::min(units.count(), tuning::most_sampled_units);
  Batch inputs;
  for (std::size_t size = 0; size <= count; size++) inputs.add(units.prefix(size));
  std::vector<HitCounts> prefixes;
  co_await count_hits(cmplog, inputs, prefixes);

  const std::vector<Counter> counters = list_counters(prefixes, format.loop);
  std::vector<Division> divisions = list_divisions(counters);
  if (divisions.empty()) co_return;
  inputs.clear();
  for (const Division& division : divisions)
    inputs.add(with_doubled_records(units, division.bounds));
  std::vector<HitCounts> doubled;
  co_await count_hits(cmplog, inputs, doubled);
  for (std::size_t index = 0; index < divisions.size(); index++) {
    divisions[index].score = score_of(divisions[index], counters, prefixes, doubled[index]);
  }

  const Division* chosen = choose_division(divisions);
  if (chosen == nullptr) co_return;
  const auto span = static_cast<double>(chosen->bounds.back() - chosen->bounds.front());
  const bool is_per_unit =
      static_cast<double>(chosen->bounds.size() - 1) >= tuning::records_in_a_plain_unit * span;
  // An input with many kinds of record has many counters, and says more than one with a single
  // kind.
  evidence_[is_per_unit ? RecordLoop{} : chosen->loop] += chosen->score * chosen->score;
  const RecordLoop best =
      std::ranges::max_element(evidence_, {}, [](const auto& each) { return each.second; })->first;
  format.loop = best == RecordLoop{} ? std::nullopt : std::optional(best);
}

}  // namespace ijon
