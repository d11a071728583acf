// Works on the comparisons that an entry makes, with no annotation's help. A second process of the
// same program, the CmpLog process, records their operands. An operand that stands in the input is
// replaced by the other one. One that is computed from the input is climbed towards the other.
#include <algorithm>
#include <array>
#include <bit>

#include "mutate/numbers.h"
#include "mutate/operands/replacements.h"
#include "mutate/tuning.h"
#include "search/stages/entry_stage.h"
#include "search/state/shared_state.h"
#include "search/techniques/comparison_solver.h"
#include "search/techniques/guard_repair.h"
#include "support/key_map.h"

namespace ijon {
namespace {

// The same for two runs that took the same path.
std::uint64_t path_of(const Run& run, const Observer& observer) {
  std::uint64_t path = static_cast<std::uint64_t>(run.outcome);
  for (const std::uint32_t item : run.edges) path += ijon_simple_hash(item);
  observer.each_record(run, [&](const ijon_record& record, const Observer::SiteView& site) {
    if (site.counts_hits && !site.is_ignored) path += record.key * record.count;
  });
  return path;
}

// Whether the operands are far enough apart to be worth a climb. Havoc soon finds a value that is
// only one byte away.
bool is_wide(const Comparison& comparison) {
  if (comparison.kind() == IJON_COMPARISON_CASE || comparison.kind() == IJON_COMPARISON_SEARCH)
    return false;
  if (!comparison.is_numeric()) return comparison.b().size() > 1;
  return ~comparison.nearness() > tuning::most_guessed_distance;
}

// Whether it holds although it hardly could by chance.
bool is_unlikely_equality(const Comparison& comparison) {
  return comparison.is_numeric() && comparison.is_equal() &&
         load_number(comparison.a(), false) > tuning::most_guessed_distance;
}

class ComparisonStage final : public EntryStage {
  using EntryStage::EntryStage;

  // What is known of one thing that the program asks for. See Comparison::question.
  struct Question {
    std::uint32_t replacements = 0;  // entries in which that was tried
    std::uint32_t sightings = 0;     // entries in which it could have been climbed
    std::uint32_t rows = 0;          // of the table that it looks through, as far as they are known
    bool is_row = false;
    bool is_answered = false;
  };

  bool wants(const Entry& entry, const Site& /*site*/) override {
    return entry.mutants > tuning::mutants_before_solving &&
           worker_.runner.executor().facts().has_shim;
  }
  Task work_on(Turn turn) override;

  Task collect_operands();
  Task solve_part();
  Task colour();
  Task lengthen();
  Task trace(ByteView input);
  void note_comparisons(const Run& run);
  Task replace_operands(ByteView input);
  std::vector<std::uint64_t> questions_with_tables();
  void choose_problems();
  [[nodiscard]] bool is_near_change(const Comparison& comparison) const;

  KeyMap<Question> questions_;
  GuardRepair guard_repair_{worker_};
  bool reads_from_end_ = false;  // the program has done so with some entry

  // Of the entry in hand.
  Turn turn_;
  const Distances* distances_ = nullptr;  // if it was picked for being near a change
  InputPart* part_ = nullptr;
  Bytes coloured_;
  Bytes longer_;
  bool is_read_from_end_ = false;
  std::vector<Comparison> comparisons_;
  KeyMap<bool> tried_;
  KeyMap<bool> found_places_;
  KeyMap<bool> sighted_bytes_;
  std::vector<Problem> problems_;
  Batch batch_;
};

// Redqueen's colourisation: fills with random bytes every block that does not change the path. An
// operand of 0 could have come from any zero in the input, but a random one is found in one place.
Task ComparisonStage::colour() {
  Bytes noise = coloured_;
  for (std::uint8_t& byte : noise) byte ^= 1 + worker_.random.below(255);
  const std::size_t blocks =
      std::clamp<std::size_t>(tuning::solver_batch_bytes / (noise.size() + 1), 1,
                              std::clamp<std::size_t>(noise.size(), 1, tuning::most_colour_blocks));
  const auto paint = [&](std::span<std::uint8_t> input, std::size_t block) {
    for (std::size_t at = block * noise.size() / blocks; at < (block + 1) * noise.size() / blocks;
         at++) {
      input[at] = noise[at];
    }
  };
  std::vector<std::uint64_t> paths;
  const auto see = [&](std::size_t, const Run& run, ByteView whole) {
    paths.push_back(path_of(run, worker_.runner.observer()));
    worker_.consider(run, whole, turn_);
  };
  batch_.clear();
  batch_.add(coloured_);
  for (std::size_t block = 0; block < blocks; block++) paint(batch_.add(coloured_), block);
  co_await part_->run_all(worker_.runner, batch_, see);

  const std::uint64_t path = paths[0];
  std::vector<std::size_t> free_blocks;
  for (std::size_t block = 0; block < blocks; block++) {
    if (paths[block + 1] == path) free_blocks.push_back(block);
  }
  // Two blocks that can each change alone may still change the path together, so ever fewer of them
  // are tried at once.
  batch_.clear();
  paths.clear();
  for (std::size_t count = free_blocks.size(); count > 0; count /= 2) {
    const auto input = batch_.add(coloured_);
    for (const std::size_t block : std::span(free_blocks).last(count)) paint(input, block);
  }
  co_await part_->run_all(worker_.runner, batch_, see);
  const auto same = std::ranges::find(paths, path);
  if (same != paths.end()) coloured_ = to_bytes(batch_[same - paths.begin()]);
}

// An entry was trimmed to end where its progress ends. The comparisons that the program would make
// next show only if there are more bytes to read. They go at the end, unless the entry then loses
// what it was kept for and keeps that with them at the start. FuzzedDataProvider takes its numbers
// from the end.
Task ComparisonStage::lengthen() {
  longer_ = coloured_;
  while (longer_.size() < std::min(coloured_.size() + tuning::solver_tail_bytes,
                                   part_->room(worker_.settings.max_length))) {
    longer_.push_back(static_cast<std::uint8_t>(worker_.random.next()));
  }
  batch_.clear();
  batch_.add(longer_);
  const auto headed = batch_.add(longer_);
  std::ranges::rotate(headed, headed.begin() + std::ssize(coloured_));
  std::array<bool, 2> keeps{};
  Observation observation;
  const auto see = [&](std::size_t index, const Run& run, ByteView whole) {
    worker_.consider(run, whole, turn_);
    worker_.runner.observe(run, observation);
    keeps.at(index) =
        std::ranges::count(observation.features, turn_.entry.earned, &Feature::key) != 0;
  };
  co_await part_->run_all(worker_.runner, batch_, see);
  is_read_from_end_ = !keeps[0] && keeps[1];
  reads_from_end_ |= is_read_from_end_;
  if (is_read_from_end_) longer_ = to_bytes(batch_[1]);
}

void ComparisonStage::note_comparisons(const Run& run) {
  comparisons_.clear();
  for (const ijon_comparison& record : run.comparisons) {
    const Comparison& comparison = comparisons_.emplace_back(record);
    if (comparison.is_equal()) questions_[comparison.question()].is_answered = true;
  }
}

Task ComparisonStage::trace(ByteView input) {
  batch_.clear();
  batch_.add(input);
  part_->watch(0);
  const auto see = [&](std::size_t, const Run& run, ByteView) { note_comparisons(run); };
  co_await part_->run_all(*worker_.cmplog, batch_, see);
}

bool ComparisonStage::is_near_change(const Comparison& comparison) const {
  return distances_ != nullptr &&
         std::ranges::any_of(worker_.cmplog->executor().modules(), [&](const Module& module) {
           return distances_->is_near(module.id, comparison.place() - 1 - module.base);
         });
}

// A loop that seeks a number in a table asks for each row, as a switch does for each case. It shows
// as one operand that stays while the other jumps.
std::vector<std::uint64_t> ComparisonStage::questions_with_tables() {
  std::vector<std::uint64_t> asked;
  KeyMap<const Comparison*> latest;
  for (const Comparison& comparison : comparisons_) {
    const std::uint64_t question = asked.emplace_back(comparison.question());
    if (!comparison.is_numeric() || comparison.has_constant()) continue;
    const Comparison* before = std::exchange(latest[question], &comparison);
    if (before == nullptr) continue;
    const bool a_stays = std::ranges::equal(before->a(), comparison.a());
    if (a_stays == std::ranges::equal(before->b(), comparison.b())) continue;
    const std::uint64_t value = load_number(a_stays ? comparison.b() : comparison.a(), false);
    const std::uint64_t row = ijon_hashint(question, value);
    if (value <= tuning::most_guessed_distance) continue;
    if (!questions_.get(row).is_row && questions_[question].rows++ >= tuning::most_table_rows)
      continue;
    questions_[row].is_row = true;
    asked.back() = row;
  }
  return asked;
}

Task ComparisonStage::replace_operands(ByteView input) {
  const std::vector<std::uint64_t> asked = questions_with_tables();
  // Those on the way to a change go first. Then come the least tried, and among those the latest in
  // the run.
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  for (std::size_t index = 0; index < comparisons_.size(); index++) {
    const Comparison& comparison = comparisons_[index];
    const std::uint64_t identity =
        content_hash(comparison.a(), content_hash(comparison.b(), comparison.place()));
    // An empty operand is sought by the separators around it, and a random tail has too many.
    const bool is_empty = comparison.kind() == IJON_COMPARISON_STRINGS &&
                          (comparison.a().size() == 1 || comparison.b().size() == 1);
    if (comparison.is_equal() ||
        std::exchange(tried_[identity + (is_empty ? input.size() : 0)], true))
      continue;
    order.emplace_back(is_near_change(comparison)
                           ? 0
                           : 1 + std::uint64_t{questions_.get(asked[index]).replacements},
                       ~index);
  }
  std::ranges::sort(order);
  batch_.clear();
  Replacer replacer(part_->room(worker_.settings.max_length), worker_.random, batch_,
                    worker_.operands);
  if (is_read_from_end_ || turn_.entry.stage_rounds > 0) {
    replacer.end_words_with(delimiters_in(comparisons_, tuning::most_delimiters));
  }
  std::size_t repeats = 0;
  std::size_t suspects = 0;
  for (const auto& [tries, index] : order) {
    if (repeats > tuning::most_repeated_replacements || batch_.size() > tuning::most_replacements ||
        batch_.bytes() > tuning::solver_batch_bytes)
      break;
    const Comparison& comparison = comparisons_[~index];
    const std::size_t before = batch_.size();
    if (replacer.replace(input, comparison))
      found_places_[ijon_simple_hash(comparison.place())] = true;
    questions_[asked[~index]].replacements++;
    if (tries > 1) repeats += batch_.size() - before;
    if (tries <= tuning::replacements_for_the_twins) suspects = batch_.size();
  }
  const auto see = [&](std::size_t index, const Run& run, ByteView whole) {
    worker_.consider(run, whole, turn_);
    if (index < suspects) worker_.runner.check_on_twins(run, whole);
  };
  co_await part_->run_all(worker_.runner, batch_, see);
}

void ComparisonStage::choose_problems() {
  problems_.clear();
  KeyMap<bool> is_seen;
  for (std::size_t index = comparisons_.size();
       index-- > 0 && problems_.size() < tuning::most_problems;) {
    const Comparison& comparison = comparisons_[index];
    const std::uint64_t place = ijon_simple_hash(comparison.place());
    if (!is_wide(comparison) || std::exchange(is_seen[place], true)) continue;
    Question& question = questions_[comparison.question()];
    if (question.is_answered) continue;
    // Text that stands in the input has been replaced. Names that a program keeps and compares with
    // each other would otherwise bring new questions without end.
    if (!comparison.is_numeric() && found_places_.get(place) &&
        turn_.entry.stage_rounds < tuning::rounds_before_climbing_text)
      continue;
    // Bytes are climbed in the lengthened input if they can be. A short one has too few to decode,
    // and would use up the question's rare turns.
    if (!comparison.is_numeric() && std::exchange(sighted_bytes_[comparison.question()], true))
      continue;
    // A comparison is climbed at its 1st, 4th, 16th... sighting, so a hopeless one costs ever less.
    // The first is skipped if its operand stood in the input, since the replacement probably
    // worked. An entry that has long been stuck counts for more, as it may be the only one there.
    const std::uint32_t before = question.sightings;
    const std::uint32_t sighting = question.sightings +=
        1 + tuning::sightings_per_stage_round * turn_.entry.stage_rounds;
    const bool is_due = is_near_change(comparison) ||
                        (std::bit_width(sighting) + 1) / 2 > (std::bit_width(before) + 1) / 2;
    if (!is_due || (sighting == 1 && found_places_.get(place) && comparison.has_constant()))
      continue;
    Problem problem{.goal = Sighting::of(comparisons_, index),
                    .deserves_effort = sighting > 1 || reads_from_end_};
    for (std::size_t earlier = index; problem.deserves_effort && !problem.guard && earlier-- > 0;) {
      if (is_unlikely_equality(comparisons_[earlier]))
        problem.guard = Sighting::of(comparisons_, earlier);
    }
    problems_.push_back(problem);
  }
}

// For an input of which no byte may be changed. Its operands can still serve a harness's own
// mutator as tokens.
Task ComparisonStage::collect_operands() {
  const ByteView input = *turn_.entry.bytes;
  batch_.clear();
  batch_.add(input);
  const auto see = [&](std::size_t, const Run& run) { note_comparisons(run); };
  co_await worker_.cmplog->run_all(batch_, see);
  for (const Comparison& comparison : comparisons_) learn_operands(comparison, worker_.operands);
}

Task ComparisonStage::solve_part() {
  tried_.clear();
  found_places_.clear();
  sighted_bytes_.clear();
  coloured_ = to_bytes(part_->bytes());
  co_await worker_.apply(Strategy::colouring, colour());
  co_await lengthen();
  for (int pass = 0; pass < 2; pass++) {
    const Bytes& input = pass == 0 ? longer_ : coloured_;
    co_await trace(input);
    co_await worker_.apply(Strategy::replacement, replace_operands(input));
    if (pass == 0) {
      co_await worker_.apply(Strategy::guard_repair,
                             guard_repair_.run(*part_, turn_, input, comparisons_));
    }
    choose_problems();
    if (problems_.empty()) continue;
    ComparisonSolver solver(worker_, *part_, turn_);
    co_await solver.solve(input, comparisons_, problems_);
    for (const Problem& problem : problems_) {
      questions_[problem.goal.comparison.question()].is_answered |= problem.is_solved;
    }
  }
}

Task ComparisonStage::work_on(Turn turn) {
  co_await worker_.start_cmplog();
  turn_ = std::move(turn);
  if (const Campaign::Access state = worker_.campaign.lock(); turn_.steered) {
    distances_ = &state->scheduler().steering()->distances();
  } else {
    distances_ = nullptr;
  }
  std::vector<InputPart> parts = editable_parts(turn_);
  if (parts.empty()) co_await collect_operands();
  for (InputPart& part : parts) {
    part_ = &part;
    co_await solve_part();
  }
  const Campaign::Access state = worker_.campaign.lock();
  std::uint64_t& tokens = state->statistics().behaviour().learnt_tokens;
  tokens = std::max<std::uint64_t>(tokens, worker_.operands.all().size());
}

}  // namespace

std::unique_ptr<Stage> make_comparison_stage(Worker& worker) {
  return std::make_unique<ComparisonStage>(worker, Strategy::comparisons);
}

}  // namespace ijon
