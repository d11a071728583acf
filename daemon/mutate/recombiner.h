// Mutation for text with a structure, such as a programming language, after Blazytko and others'
// Grimoire. It swaps, repeats and nests whole stretches, where havoc would cut through them.
#pragma once

#include <cstddef>
#include <span>

#include "execute/batch.h"
#include "mutate/mutator.h"
#include "mutate/outlines.h"
#include "mutate/vocabulary.h"

namespace ijon {

// What it draws on. Any of it may be empty.
struct Phrasebook {
  const Material& material;
  const Outlines& outlines;
  const Vocabulary& vocabulary;
};

// It learns which of its edits pay, and which sources of text.
class Recombiner {
 public:
  explicit Recombiner(std::size_t max_length);

  [[nodiscard]] Recipe choose(Random& random) const;

  // Adds one mutant, no longer than the maximum, to the batch. `gaps` are those of the parent's
  // outline, if it has one.
  void mutate(const Recipe& recipe, ByteView parent, std::span<const ByteRange> gaps,
              const Phrasebook& book, Random& random, Batch& batch);

  void reward(const Recipe& recipe, float worth);

 private:
  std::size_t max_length_;
  Odds edits_;
  Odds sources_;
  Odds depths_;
  Bytes text_;
  Bytes piece_;
};

}  // namespace ijon
