// Replaces each operand of an entry's comparisons that stands in the input by the other operand.
// That is cheap and finds much, so it has time of its own, which the solver's climbs cannot use up.
#include <algorithm>

#include "mutate/numbers.h"
#include "mutate/operands/replacements.h"
#include "mutate/tuning.h"
#include "search/stages/tracing_stage.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

class ComparisonStage final : public TracingStage {
  using TracingStage::TracingStage;

  // What is known of one thing that the program asks for. See Comparison::question.
  struct Question {
    std::uint32_t replacements = 0;  // entries in which that was tried
    std::uint32_t rows = 0;          // of the table that it looks through, as far as they are known
    bool is_row = false;
  };

  Task use_trace(const Bytes& input, bool is_lengthened) override {
    if (is_lengthened) tried_.clear();
    co_await worker_.apply(Strategy::replacement, replace_operands(input));
    note_tokens();
  }

  // Its operands can still serve a harness's own mutator as tokens.
  void use_trace_of_fixed_input() override {
    for (const Comparison& comparison : comparisons_) learn_operands(comparison, worker_.operands);
    note_tokens();
  }

  void note_tokens() {
    const Campaign::Access state = worker_.campaign.lock();
    std::uint64_t& tokens = state->statistics().behaviour().learnt_tokens;
    tokens = std::max<std::uint64_t>(tokens, worker_.operands.all().size());
  }

  std::vector<std::uint64_t> questions_with_tables();
  Task replace_operands(ByteView input);

  KeyMap<Question> questions_;
  KeyMap<bool> tried_;  // in the part in hand
  Batch batch_;
};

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
    replacer.replace(input, comparison);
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

}  // namespace

std::unique_ptr<Stage> make_comparison_stage(Worker& worker) {
  return std::make_unique<ComparisonStage>(worker, Strategy::comparisons);
}

}  // namespace ijon
