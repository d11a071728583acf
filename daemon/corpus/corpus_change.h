#pragma once

#include <cstdint>
#include <vector>

#include "feedback/observation.h"

namespace ijon {

// What one input changed in a corpus. A corpus knows nothing of turns or of statistics: it returns
// this, and SharedState::announce passes it on.
struct CorpusChange {
  enum class Kind : std::uint8_t {
    joined,            // the site has a new entry, for a new key or in a new slot
    joined_for_count,  // the site has a new entry, which brought no new key
    improved,          // the slot's better value has been confirmed
    retired,           // the slot has reached its goal's limit
  };

  struct Event {
    Kind kind = Kind::joined;
    SiteIndex site = edge_site;
    std::uint32_t member = 0;  // as in EntryId
  };

  std::vector<Event> events;  // in the order in which they happened
  bool holds_input = false;   // an entry now has the input, or a slot has it as its verified best

  // The sites for which the input is progress, and how much: 1 for a new key or a better value,
  // less for a new count.
  std::vector<SiteIndex> advanced;
  float worth = 0;
  std::uint64_t new_edges = 0;
};

}  // namespace ijon
