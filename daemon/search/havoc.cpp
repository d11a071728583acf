#include "search/havoc.h"

#include <algorithm>

#include "search/state/shared_state.h"

namespace ijon {
namespace {

// While finds come quickly, a short batch goes on from each at once. A long one wakes the target
// less.
constexpr double least_pace = 80'000;
constexpr double most_pace = 2'000'000;
constexpr std::size_t most_batch_bytes = limits::mebibyte / 4;
// These hold sampling to about a hundredth of the time.
constexpr double least_sample_gap = 40'000;
constexpr double sample_gap_per_feature = 600;

}  // namespace

void Havoc::begin_turns() {
  turns_.clear();
  const Campaign::Access state = workshop_.campaign.lock();
  std::size_t mutants = 0;
  std::size_t bytes = 0;
  // A process for each input makes the wake-up small change, but not nothing.
  double left = workshop_.bench.executor().has_trait(IJON_TRAIT_PERSISTENT) ? pace_ : 8 * pace_;
  while (left > 0 && mutants < IJON_MOST_INPUTS - 256 && bytes < most_batch_bytes) {
    Turn& turn = turns_.emplace_back(state->knowledge.begin_turn(left, workshop_.random));
    offer_turn_(turn, state->knowledge);
    left -= static_cast<double>(turn.mutants) * turn.entry.cost;
    mutants += turn.mutants;
    bytes += turn.mutants * turn.entry.bytes->size();
  }
}

bool Havoc::mutate_in_harness(const Turn& turn) {
  constexpr std::size_t most_tokens = 32;
  Executor& executor = workshop_.bench.executor();
  Random& random = workshop_.random;
  if (!executor.has_trait(IJON_TRAIT_MUTATOR) &&
      !(executor.has_trait(IJON_TRAIT_CROSSOVER) && random.one_in(8))) {
    return false;
  }
  Batch given;
  given.add(*turn.entry.bytes);
  given.add(*turn.partners[0]);
  for (const std::vector<Bytes>* tokens :
       {&workshop_.settings.dictionary, &workshop_.operands.all()}) {
    for (std::size_t count = 0; count < std::min(tokens->size(), most_tokens); count++) {
      const Bytes& token = (*tokens)[random.below(tokens->size())];
      if (token.size() <= IJON_PAGE) given.add(token);
    }
  }
  const std::size_t room =
      std::min(workshop_.settings.max_length, 2 * given.joined(0, 2).size() + 4096);
  const ijon_mutation_order order{.wanted = static_cast<std::uint32_t>(turn.mutants),
                                  .max_size = static_cast<std::uint32_t>(room),
                                  .seed = static_cast<std::uint32_t>(random.next())};
  RunLimits limits = workshop_.bench.limits();
  limits.timeout = start_limit;
  limits.most_inputs = IJON_MOST_INPUTS;
  limits.fresh = false;
  const std::size_t before = batch_.size();
  if (!executor.mutate(given, order, limits, batch_) && !limits.interrupted()) {
    workshop_.campaign.lock()->warn_once("mutator", "the harness's own mutator crashed or hung");
  }
  recipes_.resize(batch_.size());
  return batch_.size() > before;
}

void Havoc::mutate(const Turn& turn) {
  if (mutate_in_harness(turn)) return;
  const Mutator& mutator = workshop_.mutator_for(turn.ticket);
  const Parent parent{*turn.entry.bytes, turn.entry.focus, turn.entry.misses};
  Material material{.dictionary = workshop_.settings.dictionary,
                    .operands = workshop_.operands.all()};
  // On the fastest targets mutation is most of the time, and a recipe that repeats is twice as
  // quick.
  const auto repeats = static_cast<std::size_t>(std::clamp(2000 / turn.entry.cost, 1.0F, 16.0F));
  const std::optional<CostModel> model =
      workshop_.bench.auditor().cost_model_for(parent.bytes.size(), turn.entry.cost);
  for (std::size_t count = 0; count < turn.mutants && batch_.bytes() < 4 * most_batch_bytes;) {
    const Recipe recipe = mutator.choose(parent, workshop_.random);
    for (const std::size_t end =
             std::min(count + std::min(repeats, 1 + turn.mutants / 16), turn.mutants);
         count < end; count++) {
      material.partner = *turn.partners[count % turn.partners.size()];
      mutator.mutate(recipe, parent, material, workshop_.random, batch_);
      const std::size_t last = batch_.size() - 1;
      if (!model || cutter_.admit(last, turn.entry, batch_[last], *model)) continue;
      batch_.remove_last();
      break;
    }
    recipes_.resize(batch_.size(), recipe);
  }
}

void Havoc::see(std::size_t index, const Run& run) {
  while (index >= tallies_[turn_].end) turn_++;
  const ByteView input = batch_[index];
  const double cost = workshop_.bench.cost_of(run, input.size());
  tallies_[turn_].runs++;
  tallies_[turn_].cost += cost;
  const auto provenance = [&] {
    Provenance made = Provenance::child_of(turns_[turn_]);
    made.recipe = recipes_[index];
    return made;
  };
  // By the parent's cost, so that a run's own does not make it likelier.
  until_sample_ -= turns_[turn_].entry.cost;
  if (until_sample_ <= 0) {
    until_sample_ =
        least_sample_gap +
        sample_gap_per_feature * static_cast<double>(run.edges.size() + run.records.size());
    workshop_.judge.sample(run, input, provenance());
  }
  const bool is_new = workshop_.judge.consider(run, input, provenance);
  cutter_.note(index, cost, is_new);
  if (is_new) {
    has_found_ = true;
    // A find costs far more than a sample, and a flood must be seen early.
    until_sample_ -= least_sample_gap / 8;
  }
  health_.note(run);
}

Task Havoc::run_batch() {
  pace_ = std::clamp(has_found_ ? pace_ / 2 : pace_ * 1.2, least_pace, most_pace);
  has_found_ = false;
  begin_turns();
  batch_.clear();
  recipes_.clear();
  tallies_.clear();
  cutter_.begin_batch();
  for (const Turn& turn : turns_) {
    mutate(turn);
    tallies_.push_back({.end = batch_.size()});
  }
  turn_ = 0;
  Runner& bench = workshop_.bench;
  // What is left of a batch that turns out slow is not worth waiting for.
  const double limit = bench.spent() + 16 * most_pace;
  for (std::size_t done = 0; done < batch_.size() && bench.spent() < limit;) {
    for (const Run& run : bench.run(batch_, done, {.cuts = cutter_.cuts()})) see(done++, run);
    co_await Task::Pause{};
  }
  {
    const Campaign::Access state = workshop_.campaign.lock();
    for (std::size_t turn = 0; turn < turns_.size(); turn++) {
      state->knowledge.end_turn(turns_[turn], tallies_[turn].runs, tallies_[turn].cost);
    }
  }
  health_.check();
}

}  // namespace ijon
