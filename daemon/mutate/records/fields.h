// Changes within one record. Its fields are words if it is text, and else short stretches of bytes.
#pragma once

#include <span>

#include "mutate/records/record_pool.h"
#include "support/random.h"

namespace ijon {

// What the edits of records draw on. Any list may be empty.
struct RecordMaterial {
  const RecordSyntax& syntax;
  const RecordPool& pool;
  std::span<const Record> partner;  // those of another entry
  std::span<const Bytes> dictionary;
  std::span<const Bytes> operands;  // from comparisons
  std::span<const Bytes> keywords;  // the program's strings that are one word
  std::span<const Bytes> printed;   // the words of its output
  bool are_messages = false;        // the program gets each record in a read of its own
};

// Each function returns a new record, which lies in `room`. Once that is used up, it returns the
// record as it was.
class FieldEditor {
 public:
  FieldEditor(const RecordMaterial& material, std::span<std::uint8_t> room, Random& random)
      : material_(material), syntax_(material.syntax), room_(room), random_(random) {}

  // Gives an argument, or sometimes the verb, another value. Text may gain or lose a word.
  Record vary(const Record& record);
  // Takes a name, key or handle from one of the others. The last of them are the likeliest.
  Record reuse(const Record& record, std::span<const Record> others);
  // The record's verb with the arguments of `source`, as far as both have them.
  Record with_arguments(const Record& record, const Record& source);
  // Moves an argument on by `steps`. Records that start alike stay alike if `field` is the same.
  Record count(const Record& record, std::size_t field, std::int64_t steps);
  // Draws the arguments from a few values. `theme` is a random number that says which and how many.
  Record confine(const Record& record, std::uint64_t theme, std::span<const Record> others);
  // A line with a word that the program may know, and now and then an argument. Only for text.
  Record new_line();

 private:
  [[nodiscard]] std::optional<LengthField> length_field_of(const Record& record) const;
  // Those after the verb and any length.
  [[nodiscard]] std::size_t argument_bytes(const Record& record) const;
  [[nodiscard]] ByteView separator() const { return as_bytes({&syntax_.separator, 1}); }
  Record resize(const Record& record, LengthField field);
  Record vary_text(const Record& record);
  Record vary_bytes(const Record& record);
  Record reuse_bytes(const Record& record, const Record& source);
  ByteView any_word();
  ByteView any_number();
  ByteView decimal(std::int64_t number);
  ByteView numbered(ByteView word, std::int64_t steps);
  // An argument of one of the records, if possible a number if `like` is one and else a name.
  ByteView earlier_word(ByteView like, std::span<const Record> others);
  // `part` lies in the record.
  Record replace(const Record& record, ByteView part, ByteView replacement);
  // Empty if there is no room.
  std::span<std::uint8_t> write(std::initializer_list<ByteView> parts);

  const RecordMaterial& material_;
  const RecordSyntax& syntax_;
  std::span<std::uint8_t> room_;
  Random& random_;
};

}  // namespace ijon
