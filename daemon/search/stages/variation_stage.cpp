// For --vary: has an entry list the calls that could fail or that read the clock, and gives it one
// more choice at a time. Calls from places that have not yet been varied come first. A variant that
// is kept comes here in its turn, so coverage leads to the combinations.

#include <array>
#include <cstring>
#include <set>
#include <tuple>

#include "model/choices.h"
#include "search/stages/entry_stage.h"

namespace ijon {
namespace {

// Variants of an entry at places that have been varied before. A place in a function such as
// `xmalloc` stands for many callers, so it needs these.
constexpr std::size_t most_repeated_variants = 64;

void add_with(Batch& batch, ByteView input, ijon_choice choice) {
  choice.check = ijon_check_of_choice(&choice);
  choice.mark = IJON_CHOICE_MARK;
  const std::span<std::uint8_t> room = batch.open(input.size() + sizeof choice);
  std::ranges::copy(input, room.begin());
  std::memcpy(&room[input.size()], &choice, sizeof choice);
  batch.close(room.size());
}

class VariationStage final : public EntryStage {
  using EntryStage::EntryStage;

  bool wants(const Entry& entry, const Site& /*site*/) override {
    return worker_.settings.command.varied != 0 &&
           entry.bytes->size() + sizeof(ijon_choice) <= limits::input_bytes &&
           choices_of(*entry.bytes).size() < IJON_MOST_CHOICES * sizeof(ijon_choice);
  }

  // The target wrote the records, so only the variations that were asked for are taken.
  void read_calls(const Run& run, std::vector<ijon_choice>& possible) const {
    for (const ijon_record& record : run.records) {
      const std::array words = {record.key, record.value};
      ijon_choice choice{};
      std::memcpy(&choice, words.data(), sizeof words);
      if (record.site != IJON_CALL_SITE || choice.variation >= IJON_VARIATION_COUNT ||
          (worker_.settings.command.varied >> choice.variation & 1U) == 0) {
        continue;
      }
      for (choice.way = 0; choice.way < 8; choice.way++) {
        if ((record.count >> choice.way & 1U) != 0) possible.push_back(choice);
      }
    }
  }

  Task work_on(Turn turn) override {
    const ByteView input = *turn.entry.bytes;
    const RunOptions options{.is_patient = true};
    Batch batch;
    add_with(batch, input, {.variation = IJON_LIST_CALLS, .way = worker_.settings.command.varied});
    std::vector<ijon_choice> possible;
    const auto see_list = [&](std::size_t, const Run& run) { read_calls(run, possible); };
    co_await worker_.runner.run_all(batch, see_list, options);

    batch.clear();
    std::vector<ijon_choice> repeated;
    for (const ijon_choice& choice : possible) {
      if (!varied_.emplace(choice.variation, choice.place, choice.way).second) {
        repeated.push_back(choice);
        continue;
      }
      // If the earlier choices are not needed, the find is then the one without them.
      if (!choices_of(input).empty()) add_with(batch, plain_part(input), choice);
      add_with(batch, input, choice);
    }
    for (std::size_t count = 0; count < most_repeated_variants && !repeated.empty(); count++) {
      std::swap(repeated[worker_.random.below(repeated.size())], repeated.back());
      add_with(batch, input, repeated.back());
      repeated.pop_back();
    }
    const auto see = [&](std::size_t index, const Run& run) {
      worker_.evaluator.consider(run, batch[index], [&] { return turn.provenance(); });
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
