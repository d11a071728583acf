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
struct TextSources {
  const Material& material;
  const Outlines& outlines;
  const Vocabulary& vocabulary;
};

struct TextEdit {
  std::string_view name;
  float prior;  // how often to use it, before anything is learnt
};

std::span<const TextEdit> all_text_edits();

// It learns which of its edits pay, and which sources of text.
class Recombiner {
 public:
  explicit Recombiner(std::size_t max_length, Without without = {});

  [[nodiscard]] Recipe choose(Random& random) const;

  // Adds one mutant, no longer than the maximum, to the batch. `gaps` are those of the parent's
  // outline, if it has one.
  void mutate(const Recipe& recipe, ByteView parent, std::span<const ByteRange> gaps,
              const TextSources& texts, Random& random, Batch& batch);

  void reward(const Recipe& recipe, float worth);

 private:
  std::size_t max_length_;
  Odds edits_;
  Odds sources_;
  Odds depths_;
  Bytes text_;
  Bytes piece_;
  Strategy first_strategy_ = strategy_named(all_text_edits().front().name);
};

}  // namespace ijon
