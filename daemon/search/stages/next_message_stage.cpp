// Finds out what a server would take next. It sends one more message after an entry's own, of
// random words, and tries whatever the server compares those with. That is only the cheapest part
// of the comparison stage's work, so it keeps up with a dialogue that grows by a message at each
// find.
#include <algorithm>

#include "model/command.h"
#include "mutate/replacements.h"
#include "search/stages/entry_stage.h"
#include "session/messages.h"
#include "support/key_map.h"

namespace ijon {
namespace {

// The probe is a command and its argument. Each is long enough to stand nowhere else, and is in
// capitals since many servers change a command to those.
constexpr std::size_t word_letters = 6;
// A table of commands is seldom longer, and each command makes two variants.
constexpr std::size_t most_variants = 512;
// Those that come of numbers are mostly chance matches of one byte.
constexpr std::size_t most_variants_from_numbers = 48;

class NextMessageStage final : public EntryStage {
  using EntryStage::EntryStage;

  bool wants(const Entry& entry, const Site& /*site*/) override {
    return is_for_server_ && worker_.cmplog && entry.is_major;
  }

  Task work_on(Turn turn) override {
    std::vector<ByteView> messages = messages_of(*turn.entry.bytes);
    if (messages.empty()) co_return;
    const Bytes probe = make_probe(last_line_ending_of(messages));
    messages.emplace_back(probe);
    // The last message may itself have come of a probe, and still have a random argument.
    co_await solve_last_message(turn.entry.bytes, turn);
    const SharedBytes longer = share(session_of(messages, worker_.settings.max_length));
    co_await solve_last_message(longer, turn);
  }

  Bytes make_probe(ByteView ending) {
    Bytes probe(2 * word_letters + 1 + ending.size());
    for (std::uint8_t& letter : probe) letter = 'A' + worker_.random.below('Z' - 'A' + 1);
    probe[word_letters] = ' ';
    std::ranges::copy_backward(ending, probe.end());
    return probe;
  }

  Task solve_last_message(SharedBytes input, const Turn& turn) {
    const std::vector<ByteRange> ranges = worker_.format->editable_parts(*input);
    if (ranges.empty()) co_return;
    InputPart part(*worker_.format, input, ranges.front());
    Batch original;
    original.add(part.bytes());
    Batch variants;
    const auto see = [&](std::size_t, const Run& run, ByteView) {
      add_replacements(part, run, variants);
    };
    co_await part.run_all(*worker_.cmplog, original, see);
    co_await run_and_evaluate(part, variants, turn);
  }

  // The last message's comparisons are the last of the run.
  void add_replacements(const InputPart& part, const Run& run, Batch& variants) {
    Batch made;
    Replacer replacer(part.room(worker_.settings.max_length), worker_.random, made,
                      worker_.operands);
    KeyMap<bool> is_added;
    std::size_t from_numbers = 0;
    for (std::size_t index = run.comparisons.size();
         index-- > 0 && variants.size() < most_variants;) {
      const Comparison comparison(run.comparisons[index]);
      if (comparison.is_numeric() && from_numbers >= most_variants_from_numbers) continue;
      made.clear();
      if (!replacer.replace(part.bytes(), comparison)) continue;
      for (std::size_t variant = 0; variant < made.size(); variant++) {
        if (std::exchange(is_added[content_hash(made[variant])], true)) continue;
        variants.add(made[variant]);
        from_numbers += comparison.is_numeric() ? 1 : 0;
      }
    }
  }

  bool is_for_server_ = is_server(worker_.settings.command);
};

}  // namespace

std::unique_ptr<Stage> make_next_message_stage(Worker& worker) {
  return std::make_unique<NextMessageStage>(worker, Strategy::next_record);
}

}  // namespace ijon
