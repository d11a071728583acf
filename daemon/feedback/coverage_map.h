#pragma once

#include <cstdint>
#include <optional>

#include "feedback/observation.h"
#include "feedback/tuning.h"
#include "support/key_map.h"

namespace ijon {

enum class Novelty : std::uint8_t { none, new_count, new_key };

// The global bitmap: the buckets in which each feature has been seen. It is keyed by hash, so it
// has no size to set and no two features share a place.
class CoverageMap {
 public:
  [[nodiscard]] Novelty novelty(const Feature& feature) const {
    const std::uint8_t seen = cells_.get(feature.key).buckets;
    if ((feature.bucket & ~seen) == 0) return Novelty::none;
    return seen == 0 && (!feature.is_hint || feature.is_outcome) ? Novelty::new_key
                                                                 : Novelty::new_count;
  }

  // Returns what was new.
  Novelty merge(const Feature& feature) {
    const Novelty found = novelty(feature);
    Cell& cell = cells_[feature.key];
    cell.buckets |= feature.bucket;
    cell.site = feature.site;
    return found;
  }

  // Frees the room of a site whose features will never come again.
  void forget(SiteIndex site) {
    cells_.erase_if([&](const Cell& cell) { return cell.site == site; });
  }

  // Notes that the feature did not come back when its input ran again. After a few times it counts
  // as seen, so that it takes no more attention.
  void note_unstable(const Feature& feature) {
    Cell& cell = cells_[feature.key];
    if (cell.unstable_runs < tuning::most_unstable_runs) cell.unstable_runs++;
    if (cell.unstable_runs == tuning::most_unstable_runs) cell.buckets |= feature.bucket;
  }

  // The entry that reaches the feature most cheaply.
  std::optional<std::uint32_t>& favoured_entry(const Feature& feature) {
    return cells_[feature.key].favoured;
  }

  // How many sampled runs have reached a known feature.
  void count_hits(const Feature& feature, std::uint32_t count) {
    Cell* cell = cells_.find(feature.key);
    if (cell != nullptr && cell->hits < UINT32_MAX - count) cell->hits += count;
  }
  [[nodiscard]] std::uint32_t hits(std::uint64_t key) const { return cells_.get(key).hits; }

 private:
  struct Cell {
    std::optional<std::uint32_t> favoured;
    std::uint32_t hits = 0;
    std::uint8_t buckets = 0;
    std::uint8_t unstable_runs = 0;
    SiteIndex site = edge_site;
  };

  KeyMap<Cell> cells_;
};

}  // namespace ijon
