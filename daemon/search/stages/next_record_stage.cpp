// Tries what is known after an entry's records: each verb and, in text, the program's own words.
#include <algorithm>
#include <bit>

#include "mutate/records/fields.h"
#include "search/stages/record_stage.h"

namespace ijon {
namespace {

class NextRecordStage final : public RecordStage {
  using RecordStage::RecordStage;

  bool wants(const Entry& entry, const Site& /*site*/) override {
    return entry.is_major && worker_.cmplog && worker_.records.format().has_records();
  }

  Task work_on(Turn turn) override {
    std::optional<Continuations> found;
    co_await continue_entry(turn, found);
    if (!found) co_return;
    Continuations& next = *found;
    note_state(*turn.id, next);
    if (next.syntax().is_text) {
      std::string output;
      co_await read_output(*turn.entry.bytes, output);
      add_printed_words(next, as_bytes(output));
      add_keywords(next);
    }
    add_known_verbs(next);
    co_await run_and_evaluate(next.inputs, turn);
    add_before_last(next);
    if (turn.id->site == edge_site || worker_.random.one_in(tuning::one_revisited_entry_in))
      add_revisits(next);
    co_await run_and_evaluate(next.inputs, turn);
  }

  // How an input starts, as with a login, mostly decides what its later records can do.
  void note_state(const EntryId& id, const Continuations& next) {
    const std::vector<Record>& records = next.sequence().records;
    if (records.size() < 2 || id.is_slot) return;
    const ByteView first =
        next.syntax().is_text ? records[0].bytes : verb_of(records[0], next.syntax());
    worker_.campaign.lock()->note_state(
        id.member, content_hash(verb_of(records[1], next.syntax()), content_hash(first)));
  }

  Task read_output(ByteView input, std::string& output) {
    Executor& executor = worker_.cmplog->executor();
    Batch batch;
    batch.add(input);
    executor.take_details();
    const auto see = [&](std::size_t, const Run&) { output = executor.take_details().errors; };
    co_await worker_.cmplog->run_all(batch, see);
  }

  // What a program prints last names what it can take next: its commands, the things at hand, or a
  // ticket. Each word is tried alone and as an argument, ever more seldom as other entries print it
  // too.
  void add_printed_words(Continuations& next, ByteView output) {
    const ByteView text = output.last(std::min(output.size(), tuning::last_printed_bytes));
    const RecordPool& pool = worker_.records.pool();
    KeyMap<bool> is_seen;
    for (std::size_t at = 0; at < text.size(); at++) {
      if (!is_word_byte(text[at])) continue;
      const ByteView word = lexeme_at(text, at).in(text);
      at += word.size();
      const std::uint64_t key = content_hash(word);
      if (std::exchange(is_seen[key], true) || !std::has_single_bit(++printings_[key])) continue;
      worker_.vocabulary.printed.add(word);
      next.add_line(as_text(word));
      if (pool.verb_count() == 0) continue;
      const std::string verb(as_text(verb_of(pool.draw(worker_.random), next.syntax())));
      next.add_line(verb + next.syntax().separator + std::string(as_text(word)));
    }
  }

  // A program that looks its commands up by hash compares a random word with none of them. Each
  // entry gets the next few of the program's own words, until each word has had a few tries.
  void add_keywords(Continuations& next) {
    for (char digit = '0'; digit <= '9'; digit++) next.add_line({&digit, 1});
    const std::vector<Bytes>& words = worker_.vocabulary.keywords.all();
    const std::size_t end =
        std::min(keywords_tried_ + std::min(words.size(), tuning::keywords_for_an_entry),
                 tuning::tries_of_a_keyword * words.size());
    for (; keywords_tried_ < end; keywords_tried_++)
      next.add_line(as_text(words[keywords_tried_ % words.size()]));
  }

  // Each as it is known, with the arguments of the last record, and with those of any.
  void add_known_verbs(Continuations& next) {
    const RecordPool& pool = worker_.records.pool();
    const std::size_t first = worker_.random.below(pool.verb_count());
    for (std::size_t done = 0; done < std::min(pool.verb_count(), tuning::most_next_verbs);
         done++) {
      FieldEditor fields(next.material(), room_, worker_.random);
      const Record record = pool.example_of((first + done) % pool.verb_count(), worker_.random);
      next.add(record);
      next.add(fields.with_arguments(record, next.sequence().records.back()));
      next.add(fields.reuse(record, next.sequence().records));
    }
  }

  // The last record may do something else once another has worked on the same object.
  void add_before_last(Continuations& next) {
    const RecordPool& pool = worker_.records.pool();
    const RecordSequence& sequence = next.sequence();
    if (sequence.records.size() < 2) return;
    for (std::size_t left = 2 * std::min(pool.verb_count(), tuning::most_next_verbs); left > 0;
         left--) {
      FieldEditor fields(next.material(), room_, worker_.random);
      RecordSequence longer = sequence;
      longer.records.insert(longer.records.end() - 1,
                            fields.reuse(pool.draw(worker_.random), sequence.records));
      next.inputs.add(worker_.records.join(longer));
    }
  }

  // One verb goes over all that a long sequence has made, and another then looks at what is left.
  void add_revisits(Continuations& next) {
    const RecordPool& pool = worker_.records.pool();
    const RecordSequence& sequence = next.sequence();
    if (sequence.records.size() <= tuning::few_records) return;
    const std::size_t verbs = std::min(pool.verb_count(), tuning::most_next_verbs);
    const std::size_t start = worker_.random.below(pool.verb_count());
    const auto nth_verb = [&](std::size_t index) {
      return pool.example_of((start + index) % pool.verb_count(), worker_.random);
    };
    for (std::size_t first = 0; first < verbs && next.inputs.bytes() < tuning::havoc_batch_bytes;
         first++) {
      FieldEditor fields(next.material(), room_, worker_.random);
      RecordSequence longer = sequence;
      const Record model = nth_verb(first);
      for (const Record& record : sequence.records)
        longer.records.push_back(fields.with_arguments(model, record));
      // The last record has shown one state already, and so may well show the next.
      longer.records.push_back(sequence.records.back());
      next.inputs.add(worker_.records.join(longer));
      for (std::size_t second = 0; second < std::min(verbs, tuning::most_revisits / verbs);
           second++) {
        longer.records.back() = nth_verb(first + second);
        next.inputs.add(worker_.records.join(longer));
      }
    }
  }

  KeyMap<std::uint32_t> printings_;  // by word: the entries that have printed it
  std::size_t keywords_tried_ = 0;
  Bytes room_ = Bytes(tuning::bytes_of_new_records);
};

}  // namespace

std::unique_ptr<Stage> make_next_record_stage(Worker& worker) {
  return std::make_unique<NextRecordStage>(worker, Strategy::next_record);
}

}  // namespace ijon
