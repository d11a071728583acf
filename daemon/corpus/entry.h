#pragma once

#include <cstdint>

#include "feedback/observation.h"
#include "model/cost.h"
#include "mutate/focus.h"
#include "support/bytes.h"

namespace ijon {

// An input of either corpus, and what fuzzing it has shown.
struct Entry {
  static constexpr std::uint32_t no_file = UINT32_MAX;

  SharedBytes bytes;
  SharedBytes shorter;  // if set, is fuzzed in place of `bytes`
  Focus focus;
  std::uint64_t earned = 0;  // the key of a feature that it was kept for
  CompactCost cost;          // of running one of its mutants
  float nanoseconds = 0;     // of a whole run of it, by the clock; 0 if there has been none
  float price = 0;           // among the entries that reach a feature, the cheapest is favoured
  std::uint64_t mutants = 0;
  std::uint64_t misses = 0;  // mutants since the last that brought a new key or a better value
  std::uint32_t turns = 0;
  std::uint32_t favoured_features = 0;  // features for which it has the lowest price
  std::uint32_t file = no_file;         // its number in queue/
  SiteIndex lineage = edge_site;        // the latest annotation that it or an ancestor was kept for
  std::uint16_t stages_done = 0;        // a bit for each EntryStage that has taken it
  std::uint8_t stage_rounds = 0;        // how often those bits have been cleared
  bool is_major : 1 = false;            // it brought more than a new count
  bool has_new_edge : 1 = false;        // or a new outcome of a comparison

  [[nodiscard]] const SharedBytes& fuzzed() const { return shorter ? shorter : bytes; }
  [[nodiscard]] bool has_file() const { return file != no_file; }
  [[nodiscard]] bool is_favoured() const { return favoured_features > 0; }
};

// Names an entry as a member of one site. An input that was new for two sites has two of these.
struct EntryId {
  SiteIndex site = edge_site;
  std::uint32_t place = 0;   // in the site's turn queue
  std::uint32_t member = 0;  // its id in the coverage corpus, or its slot in the max corpus
  bool is_slot = false;
};

}  // namespace ijon
