// Input-to-state replacement, after Aschermann and others' Redqueen: where one operand of a
// comparison stands in the input, as it is or in a common encoding, the other is put in its place.
#pragma once

#include <cstddef>
#include <cstdint>

#include "execute/batch.h"
#include "mutate/operands/comparison.h"
#include "mutate/operands/encodings.h"
#include "mutate/tokens.h"
#include "support/random.h"

namespace ijon {

class Replacer {
 public:
  // Adds inputs to `batch`, and operands that are worth trying anywhere to `tokens`.
  Replacer(std::size_t max_length, Random& random, Batch& batch, Tokens& tokens)
      : max_length_(max_length), random_(random), batch_(batch), tokens_(tokens) {}

  // A word that replaces another is from now on also tried with each of these after it, in case the
  // field that holds it must end there.
  void end_words_with(Bytes delimiters) { delimiters_ = std::move(delimiters); }

  // `input` is what made the comparison. Returns whether an operand was found in it.
  bool replace(ByteView input, const Comparison& comparison);

 private:
  bool replace_integers(const Comparison& comparison);
  bool replace_real(ByteView seen, ByteView wanted);
  bool replace_wide(ByteView seen, ByteView wanted);
  bool substitute(std::span<const Substitution> substitutions);
  bool replace_number(std::uint64_t seen, std::uint64_t wanted, std::size_t size, bool or_next_to);
  bool replace_bytes(ByteView seen, ByteView wanted, bool is_string);
  void fill_empty_fields(ByteView word);
  void replace_length(std::uint64_t seen, std::uint64_t wanted);
  [[nodiscard]] std::vector<std::size_t> places_of(ByteView sought);
  void add(std::size_t at, std::size_t erased, ByteView inserted);

  std::size_t max_length_;
  Random& random_;
  Batch& batch_;
  Tokens& tokens_;
  ByteView input_;
  Bytes delimiters_;
};

// Adds the operands that a harness's own mutator might put into a decoded field, wherever they came
// from.
void learn_operands(const Comparison& comparison, Tokens& tokens);

}  // namespace ijon
