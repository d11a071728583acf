#pragma once

#include <cstddef>
#include <cstdint>

#include "execute/batch.h"
#include "mutate/edits.h"
#include "mutate/focus.h"
#include "mutate/odds.h"
#include "mutate/strategies.h"
#include "mutate/tokens.h"
#include "support/random.h"

namespace ijon {

// The choices that made a mutant.
struct Recipe {
  std::uint8_t edit = 0;  // the first of them
  std::uint8_t depth = 0;
  std::uint8_t scale = 0;
  std::uint8_t placement = 0;
  std::uint8_t tail = 0;
  std::uint8_t tail_edit = 0;
  std::uint8_t source = 0;     // of the text that it was recombined with
  bool is_recombined = false;  // then the edit and the depth are the Recombiner's, not havoc's

  bool is_by_record = false;            // or the RecordMutator's
  Strategy strategy = Strategy::other;  // the edit that is charged for the mutant
  // The seed of havoc's lengths and further edits. The mutants of one recipe differ only in places
  // and contents, so the processor can foresee most branches in making and running them.
  std::uint32_t shape = 0;

  static constexpr std::uint8_t rewound = 5;  // a depth: no edit, but a new ending

  [[nodiscard]] unsigned edit_count() const { return depth == rewound ? 0 : (1U << depth) / 2; }
  [[nodiscard]] bool has_tail() const { return tail != 0 || depth == rewound; }
};

struct Parent {
  ByteView bytes;
  Focus focus;
  std::uint64_t misses = 0;  // its mutants since one last paid; the more, the wider the search
  std::span<const SizeField> size_fields;
};

// Havoc and splice, with odds that follow what has paid. What pays differs between sites, so each
// site has a mutator of its own.
class Mutator {
 public:
  explicit Mutator(std::size_t max_length, bool is_for_goal = false, Without without = {});

  [[nodiscard]] Recipe choose(const Parent& parent, Random& random) const;

  // Adds one mutant, no longer than the maximum, to the batch. It fills in `material`'s learnt
  // parts.
  void mutate(const Recipe& recipe, const Parent& parent, Material& material, Random& random,
              Batch& batch) const;

  // `worth` is 1 or more for something wholly new. `change` is what was kept of the mutation.
  void reward(const Recipe& recipe, float worth, ByteView change);
  // For the change that made a mutant time out. Its first bytes are where the run left its parent's
  // path, so they are used less from now on.
  void penalise(ByteView change);

 private:
  std::size_t max_length_;
  Odds edits_;
  Odds depths_;
  Odds scales_;
  Odds placements_;
  Odds tails_;
  Odds tail_edits_;
  ByteOdds bytes_;
  Tokens snippets_;
  mutable SizeFields size_fields_;  // of the draft in hand
  Strategy first_strategy_ = strategy_named(all_edits().front().name);
};

}  // namespace ijon
