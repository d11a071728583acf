// Records that helped an input to be kept, by verb, so that a rare verb is drawn as often as a
// common one.
#pragma once

#include "mutate/records/records.h"
#include "mutate/records/tuning.h"
#include "support/hash.h"
#include "support/key_map.h"
#include "support/random.h"

namespace ijon {

// The records that it returns hold until the next `add`.
class RecordPool {
 public:
  // Once it is full, new verbs and new examples of a verb replace the oldest.
  void add(const Record& record, const RecordSyntax& syntax) {
    if (record.bytes.empty() || record.bytes.size() > tuning::most_pooled_record_bytes) return;
    Verb& verb = verb_for(content_hash(verb_of(record, syntax)));
    if (std::ranges::any_of(verb.examples, [&](const Example& known) {
          return std::ranges::equal(known.bytes, record.bytes);
        }))
      return;
    const std::size_t place = verb.added++ % tuning::most_examples_of_a_verb;
    if (place == verb.examples.size()) verb.examples.emplace_back();
    verb.examples[place] = {to_bytes(record.bytes), record.from_end, record.verb_size};
  }

  [[nodiscard]] std::size_t verb_count() const { return verbs_.size(); }

  // Later examples have mostly got further, and are likelier.
  [[nodiscard]] Record example_of(std::size_t index, Random& random) const {
    const auto& [key, added, examples] = verbs_[index];
    const Example& example =
        examples[(added - 1 - random.mostly_small(examples.size())) % examples.size()];
    return {example.bytes, example.from_end, example.verb_size};
  }

  // There must be one. A verb with a single example is often a mere slip, and is drawn less.
  [[nodiscard]] Record draw(Random& random) const {
    std::size_t index = random.below(verbs_.size());
    if (verbs_[index].added == 1) index = random.below(verbs_.size());
    return example_of(index, random);
  }

 private:
  struct Example {
    Bytes bytes;
    std::uint32_t from_end = 0;
    std::uint32_t verb_size = 1;
  };
  struct Verb {
    std::uint64_t key = 0;
    std::size_t added = 0;
    std::vector<Example> examples;
  };

  Verb& verb_for(std::uint64_t key) {
    std::size_t& place = places_[key];
    if (place < verbs_.size() && verbs_[place].key == key) return verbs_[place];
    place = added_++ % tuning::most_verbs;
    if (place == verbs_.size()) verbs_.emplace_back();
    return verbs_[place] = {key};
  }

  std::vector<Verb> verbs_;
  KeyMap<std::size_t> places_;
  std::size_t added_ = 0;
};

}  // namespace ijon
