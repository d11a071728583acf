#include "search/solver.h"

#include <algorithm>
#include <bit>

#include "mutate/numbers.h"
#include "search/climb.h"

namespace ijon {
namespace {

constexpr std::size_t most_colour_blocks = 48;
constexpr std::size_t tail_length = 48;
constexpr std::size_t most_obstacles = 3;
// Inputs made for one trace: for questions that were tried before, and in all.
constexpr std::size_t most_repeats = 192;
constexpr std::size_t most_replacements = 2048;
constexpr std::size_t most_batch_bytes = 8 * limits::mebibyte;

// The same for two runs that took the same path.
std::uint64_t path_of(const Run& run, const Observer& observer) {
  std::uint64_t path = static_cast<std::uint64_t>(run.outcome);
  for (const std::uint32_t item : run.edges) path += ijon_simple_hash(item);
  observer.each_record(run, [&](const ijon_record& record, const Observer::SiteView& site) {
    if (site.counts_hits && !site.is_ignored) path += record.key * record.count;
  });
  return path;
}

std::optional<Comparison> occurrence_in(const Run& run, std::uint64_t place,
                                        std::size_t occurrence) {
  for (const ijon_comparison& record : run.comparisons) {
    if (record.place == place && occurrence-- == 0) return Comparison(record);
  }
  return std::nullopt;
}

// From the lowest bit of the first byte, which is the order in which sums and products settle.
std::uint64_t matching_bits(const Comparison& comparison) {
  const auto [a, b] = std::ranges::mismatch(comparison.a(), comparison.b());
  if (comparison.is_equal()) return UINT64_MAX;
  const auto bytes = static_cast<std::uint64_t>(a - comparison.a().begin());
  if (a == comparison.a().end() || b == comparison.b().end()) return 8 * bytes;
  return 8 * bytes + std::countr_zero(static_cast<unsigned>(*a ^ *b));
}

std::uint64_t nearness(const Comparison& comparison) {
  const std::uint64_t difference =
      load_number(comparison.a(), false) - load_number(comparison.b(), false);
  const auto distance = static_cast<std::uint64_t>(sign_extend(difference, comparison.a().size()));
  return ~std::min(distance, -distance);
}

// Luck finds what is one byte away.
bool is_wide(const Comparison& comparison) {
  if (comparison.kind() == IJON_COMPARISON_CASE || comparison.kind() == IJON_COMPARISON_SEARCH)
    return false;
  if (!comparison.is_numeric()) return comparison.b().size() > 1;
  return ~nearness(comparison) > UINT8_MAX;
}

}  // namespace

Task Solver::run_and_judge() {
  const auto see = [&](std::size_t index, const Run& run) {
    workshop_.judge.consider(run, batch_[index], [&] { return provenance_; });
  };
  co_await workshop_.bench.run_all(batch_, see);
}

// Makes random whatever does not change the path, so that an operand is found in one place only.
Task Solver::colour() {
  Bytes noise = coloured_;
  for (std::uint8_t& byte : noise) byte ^= 1 + workshop_.random.below(255);
  const std::size_t blocks =
      std::clamp<std::size_t>(most_batch_bytes / (noise.size() + 1), 1,
                              std::clamp<std::size_t>(noise.size(), 1, most_colour_blocks));
  const auto paint = [&](std::span<std::uint8_t> input, std::size_t block) {
    for (std::size_t at = block * noise.size() / blocks; at < (block + 1) * noise.size() / blocks;
         at++) {
      input[at] = noise[at];
    }
  };
  std::vector<std::uint64_t> paths;
  const auto see = [&](std::size_t index, const Run& run) {
    paths.push_back(path_of(run, workshop_.bench.observer()));
    workshop_.judge.consider(run, batch_[index], [&] { return provenance_; });
  };
  batch_.clear();
  batch_.add(coloured_);
  for (std::size_t block = 0; block < blocks; block++) paint(batch_.add(coloured_), block);
  co_await workshop_.bench.run_all(batch_, see);

  const std::uint64_t path = paths[0];
  std::vector<std::size_t> free_blocks;
  for (std::size_t block = 0; block < blocks; block++) {
    if (paths[block + 1] == path) free_blocks.push_back(block);
  }
  // Blocks that are free alone may not be together.
  batch_.clear();
  paths.clear();
  for (std::size_t count = free_blocks.size(); count > 0; count /= 2) {
    const auto input = batch_.add(coloured_);
    for (const std::size_t block : std::span(free_blocks).last(count)) paint(input, block);
  }
  co_await workshop_.bench.run_all(batch_, see);
  const auto same = std::ranges::find(paths, path);
  if (same != paths.end()) coloured_ = to_bytes(batch_[same - paths.begin()]);
}

Task Solver::trace(ByteView input) {
  comparisons_.clear();
  batch_.clear();
  batch_.add(input);
  tracer_->executor().watch(0);
  const auto see = [&](std::size_t, const Run& run) {
    for (const ijon_comparison& record : run.comparisons) {
      const Comparison& comparison = comparisons_.emplace_back(record);
      if (comparison.is_equal()) questions_[comparison.question()].is_answered = true;
    }
  };
  co_await tracer_->run_all(batch_, see);
}

Task Solver::replace_operands(ByteView input) {
  // The least tried first, and among those the latest in the run.
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  for (std::size_t index = 0; index < comparisons_.size(); index++) {
    const Comparison& comparison = comparisons_[index];
    const std::uint64_t identity =
        content_hash(comparison.a(), content_hash(comparison.b(), comparison.place()));
    if (comparison.is_equal() || std::exchange(tried_[identity], true)) continue;
    order.emplace_back(questions_.get(comparison.question()).replacements, ~index);
  }
  std::ranges::sort(order);
  batch_.clear();
  Replacer replacer(workshop_.settings.max_length, workshop_.random, batch_, workshop_.operands);
  std::size_t repeats = 0;
  for (const auto& [tries, index] : order) {
    if (repeats > most_repeats || batch_.size() > most_replacements ||
        batch_.bytes() > most_batch_bytes)
      break;
    const Comparison& comparison = comparisons_[~index];
    const std::size_t before = batch_.size();
    if (replacer.replace(input, comparison))
      found_places_[ijon_simple_hash(comparison.place())] = true;
    questions_[comparison.question()].replacements++;
    if (tries > 0) repeats += batch_.size() - before;
  }
  co_await run_and_judge();
}

void Solver::choose_obstacles() {
  obstacles_.clear();
  KeyMap<std::size_t> remaining;
  for (const Comparison& comparison : comparisons_)
    remaining[ijon_simple_hash(comparison.place())]++;
  KeyMap<bool> is_seen;
  for (std::size_t index = comparisons_.size();
       index-- > 0 && obstacles_.size() < most_obstacles;) {
    const Comparison& comparison = comparisons_[index];
    const std::uint64_t place = ijon_simple_hash(comparison.place());
    const std::size_t occurrence = --remaining[place];
    if (!is_wide(comparison) || std::exchange(is_seen[place], true)) continue;
    Question& question = questions_[comparison.question()];
    if (question.is_answered) continue;
    // Ever more rarely, and not at first if a replacement may have done it.
    const std::uint32_t sighting = ++question.sightings;
    const bool is_due = std::has_single_bit(sighting) && std::countr_zero(sighting) % 2 == 0;
    if (is_due && !(sighting == 1 && found_places_.get(place) && comparison.has_constant())) {
      obstacles_.push_back({comparison, occurrence, {}});
    }
  }
}

Task Solver::find_positions(const Bytes& input) {
  tracer_->executor().watch(obstacles_.size() == 1 ? obstacles_[0].comparison.place() : 0);
  const Moved moved = [&](std::optional<std::size_t> position, const Run& run) {
    bool has_moved = false;
    for (Obstacle& obstacle : obstacles_) {
      const Comparison& before = obstacle.comparison;
      const std::optional<Comparison> now = occurrence_in(run, before.place(), obstacle.occurrence);
      if (!now ||
          (std::ranges::equal(now->a(), before.a()) && std::ranges::equal(now->b(), before.b()))) {
        continue;
      }
      has_moved = true;
      if (position && (obstacle.positions.empty() || obstacle.positions.back() != *position)) {
        obstacle.positions.push_back(*position);
      }
    }
    return has_moved;
  };
  co_await probe(*tracer_, input, moved);
}

Task Solver::descend(const Bytes& input, const Obstacle& obstacle) {
  const Comparison& start = obstacle.comparison;
  tracer_->executor().watch(start.place());
  for (int way = start.is_numeric() ? 0 : 1; way < 2; way++) {
    const auto height_of = way == 0 ? nearness : matching_bits;
    Ascent ascent{.input = input, .height = height_of(start), .positions = obstacle.positions};
    ascent.max_length = workshop_.settings.max_length;
    ascent.most_runs =
        way == 0 ? 512 : 256 * std::min<std::size_t>(2 * obstacle.positions.size(), 48);
    ascent.measure = [&](const Run& run, ByteView) -> Height {
      const std::optional<Comparison> now = occurrence_in(run, start.place(), obstacle.occurrence);
      if (!now || now->is_numeric() != start.is_numeric()) return std::nullopt;
      return height_of(*now);
    };
    co_await climb(*tracer_, ascent, workshop_.random);
    if (ascent.height == height_of(start)) continue;

    // An ordering is passed one step beyond equality.
    batch_.clear();
    batch_.add(ascent.input);
    for (const std::size_t at :
         std::span(ascent.positions).first(std::min<std::size_t>(ascent.positions.size(), 16))) {
      batch_.add(ascent.input)[at]++;
      batch_.add(ascent.input)[at]--;
    }
    co_await run_and_judge();
    if (ascent.height != ascent.summit) continue;
    questions_[start.question()].is_answered = true;
    break;
  }
}

Task Solver::solve(Turn turn) {
  if (!tracer_) {
    ExecutorOptions options = workshop_.executor_options("-compare");
    options.comparisons = true;
    options.annotations = false;
    tracer_ = std::make_unique<Runner>(workshop_.campaign, std::move(options),
                                       workshop_.bench.limits().interrupt);
    co_await Task::Pause{};
  }
  provenance_ = Provenance::child_of(turn);
  tried_.clear();
  found_places_.clear();
  coloured_ = *turn.entry.bytes;
  if (!workshop_.may_edit_freely()) {
    // Only its operands are of use, as tokens for LLVMFuzzerMutate.
    co_await trace(coloured_);
    Replacer replacer(0, workshop_.random, batch_, workshop_.operands);
    for (const Comparison& comparison : comparisons_) {
      batch_.clear();
      replacer.replace(coloured_, comparison);
    }
    co_return;
  }
  co_await colour();

  // An entry ends at its frontier, so what the program would read next shows only with a tail.
  Bytes longer = coloured_;
  while (longer.size() < std::min(coloured_.size() + tail_length, workshop_.settings.max_length)) {
    longer.push_back(static_cast<std::uint8_t>(workshop_.random.next()));
  }
  for (int pass = 0; pass < 2; pass++) {
    const Bytes& input = pass == 0 ? longer : coloured_;
    co_await trace(input);
    co_await replace_operands(input);
    choose_obstacles();
    if (obstacles_.empty()) continue;
    co_await find_positions(input);
    for (const Obstacle& obstacle : obstacles_) {
      if (!obstacle.positions.empty()) co_await descend(input, obstacle);
    }
  }
}

}  // namespace ijon
