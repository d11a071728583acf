#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "corpus/coverage_queue.h"
#include "feedback/coverage_map.h"
#include "feedback/max_map.h"
#include "model/search_settings.h"
#include "schedule/shares.h"
#include "schedule/turn.h"
#include "search/source.h"

namespace ijon {

// All that the workers of one target have learnt: the global maps, both queues, and whose turn it
// is. It runs nothing, and is used under its campaign's lock.
class Knowledge {
 public:
  // Holds the stored inputs from the start, but knows their feedback only once they are replayed.
  Knowledge(const SearchSettings& settings, const SavedCampaign& stored);

  // Sources (knowledge.cpp)

  SiteIndex source_of(const Site& site);
  [[nodiscard]] const Source& source(SiteIndex id) const { return sources_[id]; }
  void set_mutes(std::vector<Mute> mutes);
  // Rises whenever a source is ignored or heard again, or a best value falls.
  [[nodiscard]] std::uint32_t revision() const { return revision_; }

  // Keeping inputs (knowledge.cpp)

  [[nodiscard]] const CoverageMap& coverage() const { return coverage_; }
  [[nodiscard]] const CoverageQueue& queue() const { return queue_; }
  [[nodiscard]] const MaxMap& max_map() const { return max_map_; }

  // Adds the input to the coverage queue if it has a new feature, or is a seed. Returns its worth:
  // 1 for a new key, less for a new count, 0 for neither.
  float keep(const Find& find, const Observation& observation);

  void note_flicker(const Feature& feature);

  // Takes in an ordinary run, chosen blindly, to learn which features are rare and which sites
  // flood. Returns a flooding source that may have this input kept for it.
  std::optional<SiteIndex> sample(const Observation& observation);

  // Where a mutant of an annotation's entry reaches the same frontier by a shorter way, it is
  // fuzzed in the entry's place. The entry's file stays as it is.
  void try_shortcut(const EntryId& ticket, ByteView mutant, const Observation& observation);

  // Best inputs (bests.cpp)

  // Makes the input the best of each slot that it wins. Adds those with a better value to
  // `improved`.
  void offer_scores(const Find& find, std::span<const Score> scores,
                    std::vector<std::uint32_t>& improved);
  [[nodiscard]] const SharedBytes& best_input(std::uint32_t slot) const {
    return bests_[slot].entry.bytes;
  }
  // The slot's new value came back when its input ran again, so it counts as progress.
  void confirm_best(std::uint32_t slot, const Provenance& provenance);
  // It did not: `value` did.
  void doubt_best(std::uint32_t slot, std::uint64_t value);

  // A slot whose best input came from a snapshot is fuzzed at once, but is saved and shown with the
  // best that a whole run has had. This is the one that has waited longest for such a run.
  std::optional<std::uint32_t> next_unproven();
  // Once that run's scores were offered. Returns false, and takes the slot back to what is proven,
  // if the input fell short.
  bool settle_proof(std::uint32_t slot, const SharedBytes& input);

  // Replay (replay.cpp)

  void restore_entry(std::uint32_t id, const Find& find, const Observation& observation);
  void finish_replay();

  // Turns (turns.cpp)

  // A turn that costs about `budget` at most, but has at least one mutant. Its estimate is charged.
  Turn begin_turn(double budget, Random& random);
  // With what `mutants` of its mutants really cost.
  void end_turn(const Turn& turn, std::size_t mutants, double cost);
  // For work other than turns.
  void charge(SiteIndex source, double cost) { shares_.charge(source, cost); }
  Entry& entry_of(const EntryId& ticket) {
    return ticket.is_slot ? bests_[ticket.member].entry : queue_[ticket.member];
  }
  // For ordinary runs, and for making sure of a hang.
  [[nodiscard]] std::chrono::milliseconds timeout() const;
  [[nodiscard]] std::chrono::milliseconds patient_timeout() const;

  // Reporting (reporting.cpp)

  Counters& counters() { return counters_; }
  [[nodiscard]] std::uint64_t finds() const { return finds_; }
  // All but the faults, and the progress of the replay.
  Checkpoint take_checkpoint();
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }
  void warn(std::string message) { warnings_.push_back(std::move(message)); }

 private:
  struct Best {
    Entry entry;
    std::uint32_t place = 0;
    SharedBytes proven;  // null until a whole run has reached the slot
    std::uint64_t proven_value = 0;
    std::uint8_t flickers = 0;
    bool awaits_proof = false;
    bool is_unsaved = false;
  };

  // The sources that have something new in an observation.
  struct Gains {
    std::vector<SiteIndex> of_keys;
    std::optional<SiteIndex> of_counts;
    std::uint64_t earned = 0;
    std::uint64_t new_edges = 0;
  };

  Gains merge(const Observation& observation);
  Entry make_entry(const Find& find);
  void enrol(std::uint32_t id, const Gains& gains, const Observation& observation);
  std::uint32_t enrol(SiteIndex id, std::uint32_t member);
  std::uint32_t add_to_queue(Entry entry, Origin origin, const std::optional<EntryId>& parent,
                             bool new_edges);
  void count_find(SiteIndex id, double worth);
  void reward_parent(const Provenance& provenance);
  void update_status(SiteIndex id);
  void apply_mutes();
  void restore_site_figures();
  std::uint32_t slot_of(const Score& score);
  [[nodiscard]] bool is_better_proof(std::uint32_t slot, const Find& find,
                                     std::uint64_t value) const;
  void note_proven(std::uint32_t slot, const Find& find, std::uint64_t value);
  [[nodiscard]] std::string name_of(SiteIndex source, std::uint64_t slot) const;
  [[nodiscard]] double power_of(const EntryId& ticket, const Entry& entry);
  [[nodiscard]] SiteSummary summarise(SiteIndex id) const;
  [[nodiscard]] Verdict verdict_on(SiteIndex id) const;

  const SearchSettings& settings_;
  std::vector<Source> sources_;
  std::map<std::uint64_t, SiteIndex> sources_by_site_;
  std::vector<Mute> mutes_;
  std::uint32_t revision_ = 0;

  CoverageMap coverage_;
  CoverageQueue queue_;
  MaxMap max_map_;
  std::vector<Best> bests_;  // by slot
  std::deque<std::uint32_t> unproven_slots_;
  Shares shares_;
  double mean_hits_ = 0;
  double slowest_nanoseconds_ = 0;

  bool is_replaying_ = true;
  std::vector<BestInput> stored_bests_;
  std::set<std::string> awaited_slots_;  // stored, and not yet seen in the replay
  std::vector<SiteSummary> stored_sites_;
  std::uint64_t earlier_executions_ = 0;

  Counters counters_;
  std::uint64_t finds_ = 0;
  std::vector<QueueFind> unsaved_entries_;
  std::vector<std::uint32_t> unsaved_slots_;
  std::vector<std::string> retired_bests_;
  std::vector<std::string> warnings_;
};

}  // namespace ijon
