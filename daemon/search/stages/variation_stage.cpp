// For --vary: has an entry list the calls that could fail or that read the clock, and gives it one
// more choice at a time. Calls from places that have not yet been varied come first. A variant that
// is kept comes here in its turn, so coverage leads to the combinations.

#include <set>
#include <tuple>

#include "replay/choices.h"
#include "search/stages/entry_stage.h"

namespace ijon {
namespace {

// Variants of an entry at places that have been varied before. A place in a function such as
// `xmalloc` stands for many callers, so it needs these.
constexpr std::size_t most_repeated_variants = 64;

class VariationStage final : public EntryStage {
  using EntryStage::EntryStage;

  bool wants(const Entry& entry, const Site& /*site*/) override {
    return worker_.settings.command.varied != 0 &&
           entry.bytes->size() + sizeof(ijon_choice) <= limits::input_bytes &&
           choices_of(*entry.bytes).size() < IJON_MOST_CHOICES * sizeof(ijon_choice);
  }

  Task work_on(Turn turn) override {
    const ByteView input = *turn.whole;
    const std::uint8_t variations = worker_.settings.command.varied;
    const RunOptions options{.is_patient = true};
    Batch batch;
    batch.add(with_request_for_calls(input, variations));
    std::vector<ijon_choice> possible;
    const auto see_list = [&](std::size_t, const Run& run) {
      possible = possible_choices(run, variations);
    };
    co_await worker_.runner.run_all(batch, see_list, options);

    batch.clear();
    std::vector<ijon_choice> repeated;
    for (const ijon_choice& choice : possible) {
      if (!varied_.emplace(choice.variation, choice.place, choice.way).second) {
        repeated.push_back(choice);
        continue;
      }
      // If the earlier choices are not needed, the find is then the one without them.
      if (!turn.choices().empty()) batch.add(with_choices(*turn.entry.bytes, {&choice, 1}));
      batch.add(with_choices(input, {&choice, 1}));
    }
    const std::size_t first_tries = batch.size();
    for (std::size_t count = 0; count < most_repeated_variants && !repeated.empty(); count++) {
      std::swap(repeated[worker_.random.below(repeated.size())], repeated.back());
      batch.add(with_choices(input, {&repeated.back(), 1}));
      repeated.pop_back();
    }
    const auto see = [&](std::size_t index, const Run& run) {
      worker_.consider(run, batch[index], turn);
      // Each place has one first try, so a hang there must not hold up those of the others.
      if (index < first_tries && is_cut_short(run.outcome))
        excuse(worker_.runner.cost_of(run, batch[index].size()));
    };
    co_await worker_.runner.run_all(batch, see, options);
  }

  std::set<std::tuple<std::uint8_t, std::uint32_t, std::uint8_t>>
      varied_;  // variation, place and way
};

}  // namespace

std::unique_ptr<Stage> make_variation_stage(Worker& worker) {
  return std::make_unique<VariationStage>(worker, Strategy::variation);
}

}  // namespace ijon
