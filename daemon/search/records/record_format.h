// What is known of how a program divides its input into records.
#pragma once

#include <compare>
#include <optional>

#include "mutate/records/records.h"

namespace ijon {

// A count that goes up by one for each record. Running prefixes of an input shows where they lie.
struct RecordLoop {
  std::uint64_t key = 0;  // in HitCounts
  std::size_t lag = 0;    // it goes up once so many units of a record are there; if 0, once all are
  bool has_head = false;
  auto operator<=>(const RecordLoop&) const = default;
};

struct RecordFormat {
  bool are_messages = false;  // the input is a server's session
  bool are_drawn =
      false;  // the program reports its records, or draws them from a FuzzedDataProvider
  bool is_from_end = false;                // it takes bytes from the input's end
  std::optional<std::uint8_t> terminator;  // if there is one, the units are lines, and else bytes
  bool is_only_for_text = false;           // the program read lines only after some start
  char separator = ' ';                    // between a line's verb and its arguments
  bool reads_words = false;  // a space ends a unit as a line feed does, as with `scanf` or `>>`
  std::optional<RecordLoop> loop;  // none if each line or byte is a record, as far as is known

  [[nodiscard]] bool is_measured() const { return !are_drawn && loop; }
  // Records of one byte are left to havoc.
  [[nodiscard]] bool has_records() const {
    return are_messages || are_drawn || terminator || is_measured();
  }
};

// An input's lines, words or bytes, in the order in which the program takes them.
class Units {
 public:
  // The last line gets its terminator. With `is_padded`, more units follow the input's own.
  Units(ByteView input, const RecordFormat& format, bool is_padded);

  [[nodiscard]] std::size_t own_count() const { return own_count_; }
  [[nodiscard]] std::size_t count() const { return starts_.size() - 1; }
  [[nodiscard]] Record record(std::size_t first, std::size_t end) const;
  // Makes the space before unit `end`, if there is one, the end of a line.
  void end_line_at(std::size_t end);
  // The input that has only the units before `end`.
  [[nodiscard]] Bytes prefix(std::size_t end) const;

 private:
  Bytes bytes_;
  std::vector<std::size_t> starts_{0};
  std::size_t own_count_ = 0;
  bool is_from_end_;
  bool are_words_;
};

}  // namespace ijon
