#include "mutate/vocabulary.h"

#include <algorithm>

#include "mutate/stretches.h"

namespace ijon {

void Vocabulary::read(std::string_view data) {
  const auto is_printable = [](char byte) { return byte >= ' ' && byte <= '~'; };
  for (std::size_t start = 0, end = 0; start < data.size(); start = end + 1) {
    end = std::min(data.find('\0', start), data.size());
    const ByteView text = as_bytes(data.substr(start, end - start));
    if (text.size() < tuning::least_word_bytes || text.size() > tuning::most_phrase_bytes ||
        !std::ranges::all_of(text, is_printable)) {
      continue;
    }
    phrases.add(text);
    if (std::ranges::all_of(text,
                            [](std::uint8_t byte) { return is_word_byte(byte) || byte == '-'; }))
      keywords.add(text);
    for (std::size_t at = 0; at < text.size(); at++) {
      if (!is_word_byte(text[at])) continue;
      const ByteRange word = lexeme_at(text, at);
      if (word.length >= tuning::least_word_bytes) words.add(word.in(text));
      at = word.end();
    }
  }
}

}  // namespace ijon
