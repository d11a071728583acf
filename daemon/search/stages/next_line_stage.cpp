// Finds out what line a program would take after an entry's. It adds a line of random words, and
// tries whatever the program compares those with. That is the cheapest part of the comparison
// stage's work, so it keeps up with a dialogue that grows by a line at each find.
#include "mutate/operands/replacements.h"
#include "search/stages/record_stage.h"

namespace ijon {
namespace {

class NextLineStage final : public RecordStage {
  using RecordStage::RecordStage;

  bool wants(const Entry& entry, const Site& /*site*/) override {
    const RecordFormat& format = worker_.records.format();
    return entry.is_major && (format.terminator || format.are_messages);
  }

  Task work_on(Turn turn) override {
    std::optional<Continuations> found;
    co_await continue_entry(turn, found);
    if (!found || !found->syntax().is_text) co_return;
    Continuations& next = *found;
    // Many programs change a command to capitals, or to small letters.
    co_await solve(next, random_word('A') + next.syntax().separator + random_word('A'), turn);
    co_await solve(next, random_word('a') + random_word('a'), turn);
    // The last line may itself have come of random words, or may have lost its argument to
    // trimming.
    const std::string last(
        as_text(without_ending(next.sequence().records.back().bytes, next.syntax())));
    next.replace_last(true);
    co_await solve(next, last, turn);
    co_await solve(next, last + next.syntax().separator + random_word('a'), turn);
  }

  std::string random_word(char first_letter) {
    std::string word(tuning::random_word_letters, first_letter);
    for (char& letter : word)
      letter = static_cast<char>(letter + worker_.random.below('z' - 'a' + 1));
    return word;
  }

  // Runs the sequence with this line after it, and then with the line's operands replaced.
  Task solve(Continuations& next, std::string line, const Turn& turn) {
    if (!next.add_line(line)) co_return;
    worker_.format->restrict(next.inputs);
    const Batch traced = next.inputs;
    const auto see = [&](std::size_t, const Run& run) {
      add_replacements(next, as_bytes(line), run);
    };
    co_await worker_.cmplog->run_all(traced, see);
    co_await run_and_evaluate(next.inputs, turn);
  }

  // The last line's comparisons are mostly the last of the run.
  void add_replacements(Continuations& next, ByteView line, const Run& run) {
    Batch made;
    Replacer replacer(worker_.settings.max_length, worker_.random, made, worker_.operands);
    std::size_t from_numbers = 0;
    for (std::size_t index = run.comparisons.size();
         index-- > 0 && next.inputs.size() < tuning::most_next_records;) {
      const Comparison comparison(run.comparisons[index]);
      if (comparison.is_numeric() && from_numbers >= tuning::most_lines_from_numbers) continue;
      made.clear();
      if (!replacer.replace(line, comparison)) continue;
      for (std::size_t variant = 0; variant < made.size(); variant++) {
        const std::string_view text = as_text(made[variant]);
        if (text.find('\0') != std::string_view::npos || !next.add_line(text)) continue;
        if (comparison.is_numeric()) {
          from_numbers++;
        } else {
          add_forms(next, made[variant]);
        }
      }
    }
  }

  // A verb that is met for the first time is tried with the usual kinds of arguments.
  void add_forms(Continuations& next, ByteView line) {
    const ByteView verb = verb_of({line}, next.syntax());
    if (std::exchange(has_had_forms_[content_hash(verb)], true)) return;
    for (const char* arguments : {"", " 1", " 1 1", " 1 1 1", " alpha", " alpha 1", " alpha bravo",
                                  " alpha 1 1", " alpha bravo 1", " 1 alpha"}) {
      next.add_line(std::string(as_text(verb)) + next.line_of(arguments));
    }
  }

  KeyMap<bool> has_had_forms_;  // by verb
};

}  // namespace

std::unique_ptr<Stage> make_next_line_stage(Worker& worker) {
  return std::make_unique<NextLineStage>(worker, Strategy::next_line);
}

}  // namespace ijon
