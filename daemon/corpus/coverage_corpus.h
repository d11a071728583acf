#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "corpus/corpus_change.h"
#include "corpus/coverage_queue.h"
#include "corpus/find.h"
#include "feedback/coverage_map.h"
#include "feedback/site_registry.h"

namespace ijon {

// The inputs that were kept for their features, and the map of the features that they reach. This
// is what queue/ holds.
class CoverageCorpus {
 public:
  // Holds the saved inputs from the start, but knows their features only once they are restored.
  CoverageCorpus(const SiteRegistry& sites, const std::vector<SharedBytes>& saved);

  // Keeps the input if it has a new feature, or comes from the user.
  CorpusChange add(const Find& find, const Observation& observation);
  // Takes in the features of the saved input with that id.
  CorpusChange restore(std::uint32_t id, const Find& find, const Observation& observation);
  // Keeps an input whose features are unknown, only so that it is not lost.
  CorpusChange adopt(SharedBytes bytes, Origin origin);

  // A site that `holds_entries` keeps those that no other site wants in memory alone. This gives
  // files to the oldest `most` of them, and returns how many got one.
  std::size_t release(SiteIndex site, std::size_t most);
  // Removes the entries that a site still holds, and its features. It must be off for good.
  void forget(SiteIndex site);
  // About how many bytes of memory a site's keys take, and the entries that it holds.
  [[nodiscard]] std::size_t held_bytes(SiteIndex site) const;

  // If a mutant of an annotation's entry reaches the same feature with fewer bytes, it is fuzzed in
  // the entry's place from now on. The entry's file stays as it is.
  void try_shorter_input(const EntryId& parent, ByteView mutant, const Observation& observation);

  [[nodiscard]] const CoverageMap& map() const { return map_; }
  CoverageMap& map() { return map_; }
  [[nodiscard]] const CoverageQueue& queue() const { return queue_; }
  CoverageQueue& queue() { return queue_; }

  // How many different features of the site have been reached, whatever their counts.
  [[nodiscard]] std::uint64_t distinct_keys(SiteIndex site) const {
    return site < distinct_keys_.size() ? distinct_keys_[site] : 0;
  }

  // The entries that were added since the last call.
  std::vector<QueueFind> take_unsaved() { return std::exchange(unsaved_, {}); }

 private:
  // What was new in an observation.
  struct Gains {
    std::vector<SiteIndex> of_keys;
    std::optional<SiteIndex> of_counts;
    std::uint64_t earned = 0;
    std::uint64_t new_edges = 0;
    bool is_placed = false;  // some were of an annotation on probes
  };

  // The entries without a file that one site wants.
  struct Held {
    std::vector<std::uint32_t> ids;
    std::size_t bytes = 0;
  };

  Gains merge(const Observation& observation);
  CorpusChange assign_to_sites(std::uint32_t id, const Gains& gains,
                               const Observation& observation);
  void compete(std::uint32_t id, const Gains& gains, const Observation& observation);
  [[nodiscard]] std::optional<SiteIndex> holder_of(const Gains& gains) const;
  void give_file(std::uint32_t id, const Provenance& provenance, const Gains& gains);

  const SiteRegistry& sites_;
  CoverageMap map_;
  CoverageQueue queue_;
  std::vector<std::uint64_t> distinct_keys_;  // by site
  std::vector<QueueFind> unsaved_;
  std::map<SiteIndex, Held> held_;
};

}  // namespace ijon
