// Finds out what a program would take after an entry's records. It tries each verb that it knows.
// In text it also adds a line of random words, and tries whatever the program compares those with.
// That is the cheapest part of the comparison stage's work, so it keeps up with a dialogue that
// grows by a line at each find.
#include <algorithm>

#include "mutate/records/fields.h"
#include "mutate/replacements.h"
#include "search/stages/entry_stage.h"

namespace ijon {
namespace {

class NextRecordStage final : public EntryStage {
  using EntryStage::EntryStage;

  bool wants(const Entry& entry, const Site& /*site*/) override {
    return entry.is_major && worker_.cmplog && worker_.records.records_of(*entry.fuzzed());
  }

  Task work_on(Turn turn) override {
    const SharedRecords own = worker_.records.records_of(*turn.entry.bytes);
    if (!own || own->sequence().records.empty()) co_return;
    turn_ = std::move(turn);
    sequence_ = own->sequence();
    syntax_ = worker_.records.syntax_of(sequence_);
    is_tried_.clear();
    note_state();
    if (syntax_.is_text) {
      // The last line may itself have come of random words, or may have lost its argument to
      // trimming.
      const std::string last(as_text(without_ending(sequence_.records.back().bytes, syntax_)));
      sequence_.records.pop_back();
      co_await solve(last);
      co_await solve(last + " " + random_word('a'));
      sequence_ = own->sequence();
      // Many programs change a command to capitals, or to small letters.
      co_await solve(random_word('A') + " " + random_word('A'));
      co_await solve(random_word('a') + random_word('a'));
      add_keywords();
    }
    add_known_verbs();
    co_await run_variants();
    add_before_last();
    add_revisits();
    co_await run_variants();
  }

  // How an input starts, as with a login, mostly decides what its later records can do.
  void note_state() {
    if (sequence_.records.size() < 2 || turn_.id->is_slot) return;
    const std::uint64_t state =
        content_hash(verb_of(sequence_.records[1], syntax_),
                     content_hash(syntax_.is_text ? sequence_.records[0].bytes
                                                  : verb_of(sequence_.records[0], syntax_)));
    worker_.campaign.lock()->note_state(turn_.id->member, state);
  }

  std::string random_word(char first_letter) {
    std::string word(tuning::random_word_letters, first_letter);
    for (char& letter : word)
      letter = static_cast<char>(letter + worker_.random.below('z' - 'a' + 1));
    return word;
  }

  // Returns false if that record has been tried there.
  bool add(const Record& record) {
    if (std::exchange(is_tried_[content_hash(record.bytes, sequence_.records.size())], true))
      return false;
    sequence_.records.push_back(record);
    variants_.add(worker_.records.join(sequence_));
    sequence_.records.pop_back();
    return true;
  }

  bool add_line(std::string_view line) {
    const std::string ended = std::string(line).append(as_text(syntax_.ending));
    return add({as_bytes(ended)});
  }

  // A verb that is met for the first time is tried with the usual kinds of arguments.
  void add_forms(ByteView line) {
    const ByteView verb = verb_of({line}, syntax_);
    if (std::exchange(has_had_forms_[content_hash(verb)], true)) return;
    for (const char* arguments : {"", " 1", " 1 1", " 1 1 1", " alpha", " alpha 1", " alpha bravo",
                                  " alpha 1 1", " alpha bravo 1", " 1 alpha"}) {
      add_line(std::string(as_text(verb)) + arguments);
    }
  }

  // Runs the sequence with this line after it, and then with the line's operands replaced.
  Task solve(std::string line) {
    if (!add_line(line)) co_return;
    Batch traced;
    traced.add(variants_[variants_.size() - 1]);
    worker_.format->restrict(traced);
    const auto see = [&](std::size_t, const Run& run) { add_replacements(as_bytes(line), run); };
    co_await worker_.cmplog->run_all(traced, see);
    co_await run_variants();
  }

  // The last line's comparisons are mostly the last of the run.
  void add_replacements(ByteView line, const Run& run) {
    Batch made;
    Replacer replacer(worker_.settings.max_length, worker_.random, made, worker_.operands);
    std::size_t from_numbers = 0;
    for (std::size_t index = run.comparisons.size();
         index-- > 0 && variants_.size() < tuning::most_next_records;) {
      const Comparison comparison(run.comparisons[index]);
      if (comparison.is_numeric() && from_numbers >= tuning::most_lines_from_numbers) continue;
      made.clear();
      if (!replacer.replace(line, comparison)) continue;
      for (std::size_t variant = 0; variant < made.size(); variant++) {
        if (as_text(made[variant]).find('\0') != std::string_view::npos ||
            !add_line(as_text(made[variant])))
          continue;
        if (comparison.is_numeric()) {
          from_numbers++;
        } else {
          add_forms(made[variant]);
        }
      }
    }
  }

  // A program that looks its commands up by hash compares a random word with none of them. Each
  // entry gets the next few of the program's own words, until each word has had a few tries.
  void add_keywords() {
    for (char digit = '0'; digit <= '9'; digit++) add_line({&digit, 1});
    const std::vector<Bytes>& words = worker_.vocabulary.keywords.all();
    const std::size_t end =
        std::min(keywords_tried_ + std::min(words.size(), tuning::keywords_for_an_entry),
                 tuning::tries_of_a_keyword * words.size());
    for (; keywords_tried_ < end; keywords_tried_++)
      add_line(as_text(words[keywords_tried_ % words.size()]));
  }

  // Each as it is known, with the arguments of the last record, and with those of any.
  void add_known_verbs() {
    const RecordPool& pool = worker_.records.pool();
    const RecordMaterial material{syntax_, pool};
    const std::size_t first = worker_.random.below(pool.verb_count());
    for (std::size_t done = 0; done < std::min(pool.verb_count(), tuning::most_next_verbs);
         done++) {
      FieldEditor fields(material, room_, worker_.random);
      const Record record = pool.example_of((first + done) % pool.verb_count(), worker_.random);
      add(record);
      add(fields.with_arguments(record, sequence_.records.back()));
      add(fields.reuse(record, sequence_.records));
    }
  }

  // The last record may do something else once another has worked on the same object.
  void add_before_last() {
    const RecordPool& pool = worker_.records.pool();
    const RecordMaterial material{syntax_, pool};
    if (sequence_.records.size() < 2) return;
    for (std::size_t left = 2 * std::min(pool.verb_count(), tuning::most_next_verbs); left > 0;
         left--) {
      FieldEditor fields(material, room_, worker_.random);
      RecordSequence longer = sequence_;
      longer.records.insert(longer.records.end() - 1,
                            fields.reuse(pool.draw(worker_.random), sequence_.records));
      variants_.add(worker_.records.join(longer));
    }
  }

  // One verb goes over all that a long sequence has made, and another then looks at what is left.
  void add_revisits() {
    const RecordPool& pool = worker_.records.pool();
    const RecordMaterial material{syntax_, pool};
    if (sequence_.records.size() <= tuning::few_records || turn_.id->site != edge_site) return;
    const std::size_t verbs = std::min(pool.verb_count(), tuning::most_revisiting_verbs);
    const auto nth_verb = [&](std::size_t index) {
      return verbs == pool.verb_count() ? pool.example_of(index, worker_.random)
                                        : pool.draw(worker_.random);
    };
    for (std::size_t first = 0; first < verbs && variants_.bytes() < tuning::havoc_batch_bytes;
         first++) {
      FieldEditor fields(material, room_, worker_.random);
      RecordSequence longer = sequence_;
      const Record model = nth_verb(first);
      for (const Record& record : sequence_.records)
        longer.records.push_back(fields.with_arguments(model, record));
      longer.records.emplace_back();
      for (std::size_t second = 0; second < verbs; second++) {
        longer.records.back() = nth_verb(second);
        variants_.add(worker_.records.join(longer));
      }
    }
  }

  Task run_variants() {
    worker_.format->restrict(variants_);
    const auto see = [&](std::size_t index, const Run& run) {
      worker_.consider(run, variants_[index], turn_);
    };
    co_await worker_.runner.run_all(variants_, see);
    variants_.clear();
  }

  KeyMap<bool> has_had_forms_;  // by verb
  std::size_t keywords_tried_ = 0;
  Bytes room_ = Bytes(tuning::bytes_of_new_records);

  // Of the entry in hand.
  Turn turn_;
  RecordSequence sequence_;
  RecordSyntax syntax_;
  KeyMap<bool> is_tried_;
  Batch variants_;
};

}  // namespace

std::unique_ptr<Stage> make_next_record_stage(Worker& worker) {
  return std::make_unique<NextRecordStage>(worker, Strategy::next_record);
}

}  // namespace ijon
