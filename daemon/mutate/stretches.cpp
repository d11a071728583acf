#include "mutate/stretches.h"

#include <algorithm>
#include <string_view>

#include "mutate/tuning.h"

namespace ijon {
namespace {

bool opens(std::uint8_t byte) { return byte == '(' || byte == '[' || byte == '{'; }
bool closes(std::uint8_t byte) { return byte == ')' || byte == ']' || byte == '}'; }
bool quotes(std::uint8_t byte) { return byte == '"' || byte == '\''; }
bool separates(std::uint8_t byte) { return byte == ',' || byte == ';' || byte == '\n'; }

// Just after what closes the bracket or quote at `start`. One that stays open stands alone.
std::size_t end_of_pair(ByteView text, std::size_t start) {
  const std::size_t limit = std::min(text.size(), start + tuning::most_lexeme_bytes);
  const std::uint8_t first = text[start];
  for (std::size_t at = start + 1, depth = 1; at < limit; at++) {
    if (quotes(first) ? text[at] == first : closes(text[at]) && --depth == 0) return at + 1;
    if (opens(text[at])) depth++;
  }
  return start + 1;
}

}  // namespace

bool is_word_byte(std::uint8_t byte) {
  return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || (byte >= '0' && byte <= '9') ||
         byte == '_';
}

bool looks_like_text(ByteView bytes) {
  const auto printable = std::ranges::count_if(bytes, is_ascii_text);
  return static_cast<double>(printable) >=
         tuning::printable_part_of_text * static_cast<double>(bytes.size());
}

ByteRange lexeme_at(ByteView text, std::size_t at) {
  if (at >= text.size()) return {text.size(), 0};
  if (opens(text[at]) || quotes(text[at])) return {at, end_of_pair(text, at) - at};
  std::size_t end = at + 1;
  if (is_word_byte(text[at])) {
    while (at > 0 && is_word_byte(text[at - 1])) at--;
    while (end < text.size() && is_word_byte(text[end])) end++;
  }
  return {at, end - at};
}

ByteRange random_stretch(ByteView text, Random& random) {
  ByteRange stretch = lexeme_at(text, random.below(text.size()));
  for (std::size_t more = random.one_in(2) ? 0 : random.mostly_small(tuning::most_stretch_lexemes);
       more > 0 && stretch.end() < text.size() && !closes(text[stretch.end()]); more--) {
    stretch.length = lexeme_at(text, stretch.end()).end() - stretch.start;
  }
  return stretch;
}

ByteRange random_word(ByteView text, Random& random) {
  const std::size_t start = random.below(text.size());
  const auto word = std::ranges::find_if(text.subspan(start), is_word_byte);
  return lexeme_at(text, word == text.end() ? start : word - text.begin());
}

std::vector<ByteRange> likely_units(ByteView text) {
  std::vector<ByteRange> units;
  const auto add = [&](std::size_t start, std::size_t end) {
    const ByteRange unit{start, end - start};
    if (unit.length < text.size() && std::ranges::count(units, unit) == 0) units.push_back(unit);
  };
  std::vector<std::size_t> item_starts{0};  // by depth of brackets
  for (std::size_t at = 0; at < text.size(); at++) {
    const std::uint8_t byte = text[at];
    if (is_word_byte(byte) || quotes(byte)) {
      const ByteRange lexeme = lexeme_at(text, at);
      add(lexeme.start, lexeme.end());
      at = lexeme.end() - 1;
    } else if (opens(byte)) {
      const ByteRange pair = lexeme_at(text, at);
      if (pair.length > 1) add(at + 1, pair.end() - 1);
      item_starts.push_back(at + 1);
    } else if (separates(byte) || closes(byte)) {
      add(item_starts.back(), at);
      item_starts.back() = at + 1;
      if (closes(byte) && item_starts.size() > 1) item_starts.pop_back();
    }
  }
  add(item_starts.back(), text.size());
  return units;
}

}  // namespace ijon
