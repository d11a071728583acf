// Divides text as nearly every language does, with no grammar. A lexeme is a word or number, a
// quoted string, a pair of brackets with all that it holds, or any other single byte. A stretch is
// one or more lexemes in a row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/bytes.h"
#include "support/random.h"

namespace ijon {

struct ByteRange {
  std::size_t start = 0;
  std::size_t length = 0;

  [[nodiscard]] std::size_t end() const { return start + length; }
  [[nodiscard]] ByteView in(ByteView bytes) const { return bytes.subspan(start, length); }
  bool operator==(const ByteRange&) const = default;
};

[[nodiscard]] bool is_word_byte(std::uint8_t byte);

// Printable ASCII, or white space.
[[nodiscard]] constexpr bool is_ascii_text(std::uint8_t byte) {
  return (byte >= ' ' && byte <= '~') || (byte >= '\t' && byte <= '\r');
}
// Whether most of the bytes are printable.
[[nodiscard]] bool looks_like_text(ByteView bytes);

// The lexeme that starts at `at`, or the word that holds it. It is empty at the end of the text.
[[nodiscard]] ByteRange lexeme_at(ByteView text, std::size_t at);

// It does not run past the bracket that closes around its start. Short ones are likelier.
[[nodiscard]] ByteRange random_stretch(ByteView text, Random& random);

// The first word from a random place on, or else a lexeme.
[[nodiscard]] ByteRange random_word(ByteView text, Random& random);

// The stretches that are likeliest to be a unit: words, strings, what brackets hold, and what lies
// between separators such as commas.
[[nodiscard]] std::vector<ByteRange> likely_units(ByteView text);

}  // namespace ijon
