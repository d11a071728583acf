// What a run did, in terms that are the same for every worker and every start.
#pragma once

#include <cstdint>
#include <vector>

#include "execute/layout.h"

namespace ijon {

// A site's number in the campaign's SiteRegistry. Plain edges are treated as one more site, with
// the number 0.
using SiteIndex = std::uint16_t;
constexpr SiteIndex edge_site = 0;

// An edge in some state, or one value of a map site, with the bucket of its count.
struct Feature {
  std::uint64_t key = 0;
  std::uint32_t counter = 0;  // its number in the executor that saw it; 0 if it came as a record
  SiteIndex site = edge_site;
  std::uint8_t bucket = 0;
  bool is_hint : 1 =
      false;  // of IJON_MODULE_HINTS: it is no edge, and is worth what a new count is
  bool is_outcome : 1 = false;  // a hint from a comparison, which is worth as much as an edge
};

// The best value that a run had in one slot of a goal. Greater is better.
struct Score {
  SiteIndex site = edge_site;
  bool at_limit = false;
  std::uint64_t slot = 0;
  std::uint64_t value = 0;
};

inline std::uint64_t slot_key(SiteIndex site, std::uint64_t slot) {
  return ijon_simple_hash(slot ^ (site * 0xd6e8feb86659fd93U));
}

struct Observation {
  std::vector<Feature> features;
  std::vector<Score> scores;
};

}  // namespace ijon
