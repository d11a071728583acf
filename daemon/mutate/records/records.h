// An input as a sequence of records: the commands, operations or messages that a program takes one
// after another.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/bytes.h"

namespace ijon {

// A view of one record. It starts with its verb, which says what the program is to do.
struct Record {
  ByteView bytes;
  // FuzzedDataProvider takes numbers from the input's end. Those bytes come first here, in the
  // order in which it takes them.
  std::uint32_t from_end = 0;
  std::uint32_t verb_size = 1;  // unless it is text, whose verb is its first word
};

struct RecordSequence {
  Record head;  // what the program reads before the first record
  std::vector<Record> records;
};

// A field near a record's start that gives the size of the rest. If it is little-endian, zeros lie
// between its low byte and its end.
struct LengthField {
  std::size_t low_byte = 0;
  std::size_t end = 0;

  [[nodiscard]] bool fits(const Record& record) const {
    const ByteView bytes = record.bytes;
    return record.from_end == 0 && end <= bytes.size() && bytes[low_byte] == bytes.size() - end;
  }
};

// How records are written.
struct RecordSyntax {
  bool is_text = false;
  Bytes ending;                   // of a line
  bool splits_at_spaces = false;  // only white space ends a word
  char separator = ' ';           // between a line's verb and its arguments
  std::optional<LengthField> length;
};

[[nodiscard]] constexpr bool is_white_space(std::uint8_t byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

// Writes the input, or as much of it as `max_length` allows.
void join_records(const RecordSequence& sequence, std::size_t max_length, Bytes& input);

// The words and numbers of a record that is text. Only the first few are listed.
class Words {
 public:
  Words(ByteView text, const RecordSyntax& syntax);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] ByteView operator[](std::size_t index) const { return words_[index]; }

 private:
  std::array<ByteView, 12> words_;
  std::size_t size_ = 0;
};

[[nodiscard]] ByteView verb_of(const Record& record, const RecordSyntax& syntax);
[[nodiscard]] ByteView without_ending(ByteView text, const RecordSyntax& syntax);
// None unless the whole word is a decimal number.
[[nodiscard]] std::optional<std::int64_t> number_in(ByteView word);

}  // namespace ijon
