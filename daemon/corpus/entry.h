#pragma once

#include <cstdint>

#include "feedback/observation.h"
#include "mutate/focus.h"
#include "support/bytes.h"

namespace ijon {

// An input that is fuzzed, in either queue, and what fuzzing it has shown. Costs, here and
// throughout the search, are nanoseconds, or counted work of about that size in a deterministic
// run.
struct Entry {
  SharedBytes bytes;
  SharedBytes shortcut;  // if set, is fuzzed in place of `bytes`
  Focus focus;
  std::uint64_t earned = 0;  // the key of a feature that it was kept for
  float cost = 0;            // of running one of its mutants
  float price = 0;           // the lower, the better it stands for a feature
  std::uint64_t mutants = 0;
  std::uint64_t misses = 0;  // mutants since one last paid
  std::uint32_t turns = 0;
  std::uint32_t championships = 0;  // features for which it has the lowest price
  SiteIndex lineage = edge_site;    // the latest annotation that it or an ancestor was kept for
  bool is_major = false;            // it brought more than a new count
  bool is_solved = false;           // its comparisons have been worked on
  bool is_climbed = false;

  [[nodiscard]] const SharedBytes& fuzzed() const { return shortcut ? shortcut : bytes; }
  [[nodiscard]] bool is_favoured() const { return championships > 0; }
};

}  // namespace ijon
