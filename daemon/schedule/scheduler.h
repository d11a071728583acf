#pragma once

#include <cstdint>
#include <vector>

#include "corpus/coverage_corpus.h"
#include "corpus/max_corpus.h"
#include "model/search_settings.h"
#include "schedule/shares.h"
#include "schedule/turn.h"
#include "schedule/turn_queue.h"
#include "support/key_map.h"

namespace ijon {

// Chooses the entry to mutate next, in two steps: Shares picks a site, and that site's TurnQueue
// picks one of the entries that were kept for it.
class Scheduler {
 public:
  Scheduler(const SearchSettings& settings, const SiteRegistry& sites, CoverageCorpus& coverage,
            MaxCorpus& max);

  // Call it when a site is added to the registry, is muted or unmuted, or starts or stops flooding.
  void update_site(SiteIndex site);
  // For a site that is off for good.
  void forget(SiteIndex site) { queues_[site] = {}; }
  // Gives turns to the new entries, and more time to the sites that made progress.
  void apply(const CorpusChange& change, const Provenance& provenance);

  // Call it before any entry joins. From then on most turns go to the entries nearest to a change.
  void steer(std::shared_ptr<const Distances> distances) {
    steering_.emplace(std::move(distances));
  }
  [[nodiscard]] const std::optional<Steering>& steering() const { return steering_; }
  // After `apply`, with the run of the input that made the change.
  void note_distances(const CorpusChange& change, const Observation& observation);

  // A turn that costs about `budget` at most, but has at least one mutant. Its estimated cost is
  // charged at once, so that the next call picks another entry.
  Turn begin_turn(Cost budget, Random& random);
  // Corrects the estimate: `mutants` of the turn's mutants ran, and cost that much.
  void end_turn(const Turn& turn, std::size_t mutants, Cost cost);
  // For work on a site's entries other than turns, such as trimming.
  void charge(SiteIndex site, Cost cost) { shares_.charge(site, cost); }

  // Says that an entry of the coverage corpus works in that state, such as one user's login. The
  // entries of a state that has few get more time each.
  void note_state(std::uint32_t member, std::uint64_t state);

  Entry& entry(const EntryId& id) { return entry(id.member, id.is_slot); }

  [[nodiscard]] const Entry& entry(const EntryId& id) const {
    return id.is_slot ? max_[id.member] : coverage_.queue()[id.member];
  }
  [[nodiscard]] const Shares& shares() const { return shares_; }
  // Ids in the coverage corpus or, for a goal, slots in the max corpus.
  [[nodiscard]] const std::vector<std::uint32_t>& members(SiteIndex site) const {
    return queues_[site].members;
  }
  // False if the site has no entry, or all its slots have reached their limit.
  [[nodiscard]] bool has_work(SiteIndex site) const { return queues_[site].turns.has_next(); }

 private:
  struct SiteQueue {
    TurnQueue turns;
    std::vector<std::uint32_t> members;  // by place in `turns`
  };

  Entry& entry(std::uint32_t member, bool is_slot) {
    return is_slot ? max_[member] : coverage_.queue()[member];
  }
  void apply(const CorpusChange::Event& event);
  void charge_entry(const Turn& turn, Cost cost);
  std::uint32_t join(SiteIndex site, std::uint32_t member);
  double power_of(const EntryId& id, const Entry& entry);
  [[nodiscard]] double rarity_of_state(std::uint32_t member) const;
  SharedBytes choose_partner(SiteIndex site, const Entry& parent, Random& random);

  PowerSchedule schedule_;
  const SiteRegistry& sites_;
  CoverageCorpus& coverage_;
  MaxCorpus& max_;
  Shares shares_;
  std::optional<Steering> steering_;
  std::vector<SiteQueue> queues_;               // by site
  std::vector<std::uint32_t> places_of_slots_;  // each in its own site's queue
  double mean_hits_ = 0;
  std::vector<std::uint64_t> states_;  // by id in the coverage corpus; 0 if unknown
  KeyMap<std::uint32_t> state_sizes_;  // in entries
  std::uint32_t largest_state_ = 0;
};

}  // namespace ijon
