#include "mutate/records/records.h"

#include <charconv>

namespace ijon {
namespace {

// Paths, addresses and negative numbers count as one word.
bool is_in_word(std::uint8_t byte, const RecordSyntax& syntax) {
  if (syntax.splits_at_spaces) return !is_white_space(byte);
  if (byte == static_cast<std::uint8_t>(syntax.separator) ||
      (!syntax.ending.empty() && byte == syntax.ending.back()))
    return false;
  const bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
  return is_letter || (byte >= '-' && byte <= '9') || byte == '_' || byte == '@' || byte > '~';
}

}  // namespace

void join_records(const RecordSequence& sequence, std::size_t max_length, Bytes& input) {
  std::size_t size = sequence.head.bytes.size();
  std::size_t count = 0;
  for (; count < sequence.records.size() && size < max_length; count++)
    size += sequence.records[count].bytes.size();
  input.resize(size);
  auto front = input.begin();
  auto back = input.rbegin();
  const auto write = [&](const Record& record) {
    back = std::ranges::copy(record.bytes.first(record.from_end), back).out;
    front = std::ranges::copy(record.bytes.subspan(record.from_end), front).out;
  };
  write(sequence.head);
  std::ranges::for_each(std::span(sequence.records).first(count), write);
  // What would be read last lies where the two ends meet.
  const auto excess = static_cast<std::ptrdiff_t>(size - std::min(size, max_length));
  const auto start = front - std::min(excess, front - input.begin());
  input.erase(start, start + excess);
}

Words::Words(ByteView text, const RecordSyntax& syntax) {
  for (std::size_t at = 0; at < text.size() && size_ < words_.size(); at++) {
    const std::size_t start = at;
    while (at < text.size() && is_in_word(text[at], syntax)) at++;
    if (at > start) words_[size_++] = text.subspan(start, at - start);
  }
}

ByteView verb_of(const Record& record, const RecordSyntax& syntax) {
  const ByteView bytes = record.bytes;
  if (!syntax.is_text) return bytes.first(std::min<std::size_t>(bytes.size(), record.verb_size));
  std::size_t size = 0;
  while (size < bytes.size() && is_in_word(bytes[size], syntax)) size++;
  return bytes.first(std::min(std::max<std::size_t>(size, 1), bytes.size()));
}

ByteView without_ending(ByteView text, const RecordSyntax& syntax) {
  return as_text(text).ends_with(as_text(syntax.ending))
             ? text.first(text.size() - syntax.ending.size())
             : text;
}

std::optional<std::int64_t> number_in(ByteView word) {
  const std::string_view text = as_text(word);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

}  // namespace ijon
