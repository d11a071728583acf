// The costly work on an entry's comparisons. It repairs guards, and chooses the operands that are
// computed from the input, for the solver to climb towards the others.
#include <algorithm>
#include <bit>

#include "mutate/numbers.h"
#include "mutate/operands/replacements.h"
#include "mutate/tuning.h"
#include "search/stages/tracing_stage.h"
#include "search/techniques/comparison_solver.h"
#include "search/techniques/guard_repair.h"

namespace ijon {
namespace {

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

class SolverStage final : public TracingStage {
  using TracingStage::TracingStage;

  bool wants(const Entry& entry, const Site& site) override {
    return entry.mutants > tuning::mutants_before_solving && TracingStage::wants(entry, site);
  }

  // Most comparisons of a large program that no replacement turns are of counts and positions.
  [[nodiscard]] double share_beside(const Yield& havoc) const override {
    return TracingStage::share_beside(havoc) /
           (1 + static_cast<double>(worker_.edge_finds) / tuning::edge_finds_that_halve_solving);
  }

  Task use_trace(const Bytes& input, bool is_lengthened) override {
    if (is_lengthened) {
      sighted_bytes_.clear();
      co_await worker_.apply(Strategy::guard_repair,
                             guard_repair_.run(*part_, turn_, input, comparisons_));
    }
    reads_from_end_ |= is_read_from_end_;
    choose_problems(input);
    if (problems_.empty()) co_return;
    ComparisonSolver solver(worker_, *part_, turn_);
    co_await solver.solve(input, comparisons_, problems_);
    for (const Problem& problem : problems_)
      worker_.answered_questions[problem.goal.comparison.question()] |= problem.is_solved;
  }

  bool stands_in(ByteView input, const Comparison& comparison) {
    Batch unused;
    return Replacer(part_->room(worker_.settings.max_length), worker_.random, unused,
                    worker_.operands)
        .replace(input, comparison);
  }

  void choose_problems(ByteView input);

  GuardRepair guard_repair_{worker_};
  KeyMap<std::uint32_t> sightings_;  // by question: the entries in which it could have been climbed
  bool reads_from_end_ = false;      // the program has done so with some entry

  // Of the part in hand.
  KeyMap<bool> sighted_bytes_;
  std::vector<Problem> problems_;
};

void SolverStage::choose_problems(ByteView input) {
  problems_.clear();
  KeyMap<bool> is_seen;
  for (std::size_t index = comparisons_.size();
       index-- > 0 && problems_.size() < tuning::most_problems;) {
    const Comparison& comparison = comparisons_[index];
    const std::uint64_t place = ijon_simple_hash(comparison.place());
    if (!is_wide(comparison) || std::exchange(is_seen[place], true)) continue;
    if (worker_.answered_questions.get(comparison.question())) continue;
    // Text that stands in the input has been replaced. Names that a program keeps and compares with
    // each other would otherwise bring new questions without end.
    if (!comparison.is_numeric() &&
        turn_.entry.stage_rounds < tuning::rounds_before_climbing_text &&
        stands_in(input, comparison))
      continue;
    // Bytes are climbed in the lengthened input if they can be. A short one has too few to decode,
    // and would use up the question's rare turns.
    if (!comparison.is_numeric() && std::exchange(sighted_bytes_[comparison.question()], true))
      continue;
    // A comparison is climbed at its 1st, 4th, 16th... sighting, so a hopeless one costs ever less.
    // The first is skipped if its operand stood in the input, since the replacement probably
    // worked. An entry that has long been stuck counts for more, as it may be the only one there.
    const std::uint32_t before = sightings_[comparison.question()];
    const std::uint32_t sighting = sightings_[comparison.question()] +=
        1 + tuning::sightings_per_stage_round * turn_.entry.stage_rounds;
    const bool is_due = is_near_change(comparison) ||
                        (std::bit_width(sighting) + 1) / 2 > (std::bit_width(before) + 1) / 2;
    if (!is_due || (sighting == 1 && comparison.has_constant() && stands_in(input, comparison)))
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

}  // namespace

std::unique_ptr<Stage> make_solver_stage(Worker& worker) {
  return std::make_unique<SolverStage>(worker, Strategy::solver);
}

}  // namespace ijon
