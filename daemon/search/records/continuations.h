#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "execute/batch.h"
#include "mutate/records/fields.h"
#include "search/records/record_reader.h"
#include "support/hash.h"
#include "support/key_map.h"

namespace ijon {

// Makes inputs that are one entry's records with one more after them.
class Continuations {
 public:
  // There must be a record.
  Continuations(RecordReader& reader, SharedRecords records)
      : reader_(reader), records_(std::move(records)) {}

  [[nodiscard]] const RecordSequence& sequence() const { return sequence_; }
  [[nodiscard]] const RecordSyntax& syntax() const { return syntax_; }
  [[nodiscard]] const RecordMaterial& material() const { return material_; }

  // Whether the new records take the last one's place, from now on.
  void replace_last(bool replaces) {
    sequence_ = records_->sequence();
    if (replaces) sequence_.records.pop_back();
  }

  // Both return false, and add no input, if that record has been tried there.
  bool add(const Record& record) {
    if (std::exchange(is_tried_[content_hash(record.bytes, sequence_.records.size())], true))
      return false;
    sequence_.records.push_back(record);
    inputs.add(reader_.join(sequence_));
    sequence_.records.pop_back();
    return true;
  }
  bool add_line(std::string_view line) {
    const std::string ended = std::string(line).append(as_text(syntax_.ending));
    return add({as_bytes(ended)});
  }

  // Writes the words as the program divides them.
  [[nodiscard]] std::string line_of(std::string words) const {
    std::ranges::replace(words, ' ', syntax_.separator);
    return words;
  }

  Batch inputs;

 private:
  RecordReader& reader_;
  SharedRecords records_;
  RecordSequence sequence_ = records_->sequence();
  RecordSyntax syntax_ = reader_.syntax_of(sequence_);
  RecordMaterial material_{syntax_, reader_.pool()};
  KeyMap<bool> is_tried_;
};

}  // namespace ijon
