#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "corpus/corpus_change.h"
#include "corpus/find.h"
#include "feedback/max_map.h"
#include "feedback/site_registry.h"

namespace ijon {

// The best input of each slot of each goal. This is what max/ holds.
//
// A slot has up to two inputs. The one with the best value is fuzzed at once. But that value may
// have come by chance, or from a snapshot. So it is unverified until a second, whole run of the
// input has had it too. What is saved and shown meanwhile is the best input that has been verified.
// A slot's very first whole run has nothing to replace, and counts as verified.
class MaxCorpus {
 public:
  // `saved` are the best inputs of an earlier start. A slot is held back for each until
  // `release_saved_slots`, since the replay may meet new keys before it meets all the saved ones.
  MaxCorpus(const SiteRegistry& sites, std::size_t capacity, const std::vector<BestInput>& saved);
  void release_saved_slots() { awaited_.clear(); }

  // Makes the input the best of each slot that it wins. Adds the slots in which it has a better
  // value, and not only fewer bytes, to `improved`. Each then needs `confirm` or `doubt`.
  CorpusChange offer(const Find& find, std::span<const Score> scores,
                     std::vector<std::uint32_t>& improved);
  // The slot's new value came back when its input ran again.
  [[nodiscard]] CorpusChange confirm(std::uint32_t slot, Origin origin) const;
  // When the slot's new input ran again it had only `value`. Returns whether the slot's value fell.
  bool doubt(std::uint32_t slot, std::uint64_t value);

  // Leaves out those of a site that `holds_entries`, which are never saved.
  [[nodiscard]] std::vector<SharedBytes> unverified_inputs() const;
  [[nodiscard]] Shortcut shortcut_of(std::uint32_t slot) const { return bests_[slot].shortcut; }
  // The slot that has waited longest for a whole run of its input.
  std::optional<std::uint32_t> next_unverified();
  // Call this once the scores of that run were offered. If the input fell short, the slot goes back
  // to its verified input, and this returns false.
  bool settle_verification(std::uint32_t slot, const SharedBytes& input);

  // See MaxMap::set_apart.
  void set_apart(SiteIndex site) { map_.set_apart(site); }
  // The best inputs of a site that `holds_entries` are not saved. Call this when that ends.
  void release(SiteIndex site);
  // Empties the slots of a site that is off for good. Returns the inputs that may have been saved.
  std::vector<BestInput> forget(SiteIndex site);

  // Takes in the score of a sampled run, to learn whether the site's value ever varies.
  void note_sample(const Score& score);

  [[nodiscard]] const MaxMap& map() const { return map_; }
  [[nodiscard]] std::size_t size() const { return bests_.size(); }
  Entry& operator[](std::uint32_t slot) { return bests_[slot].entry; }
  // Null if the slot's site has been forgotten.
  [[nodiscard]] const SharedBytes& best_input(std::uint32_t slot) const {
    return bests_[slot].entry.bytes;
  }
  // None until a whole run has reached the slot.
  [[nodiscard]] std::optional<std::uint64_t> verified_value(std::uint32_t slot) const;
  [[nodiscard]] std::string name_of(std::uint32_t slot) const;

  // Over all the slots of a site.
  [[nodiscard]] std::uint64_t best_value(SiteIndex site) const { return goal(site).best_value; }
  [[nodiscard]] bool has_varied(SiteIndex site) const { return goal(site).has_varied; }
  // The first site whose new key found no free slot.
  [[nodiscard]] std::optional<SiteIndex> first_to_share() const { return first_to_share_; }

  // The slot's verified input is on disk already.
  void mark_saved(std::uint32_t slot) { bests_[slot].is_unsaved = false; }
  // The verified inputs that have changed since the last call.
  std::vector<BestInput> take_unsaved();

 private:
  struct Best {
    Entry entry;
    SharedBytes verified;  // null until a whole run has reached the slot
    std::uint64_t verified_value = 0;
    std::uint8_t unstable_runs = 0;
    bool has_repeated = false;           // two runs have had the verified value
    Shortcut shortcut = Shortcut::none;  // of `entry`
    bool awaits_verification = false;
    bool is_unsaved = false;

    [[nodiscard]] bool is_settled(const SharedBytes& input, std::uint64_t value) const {
      return verified == input && verified_value == value;
    }
  };

  struct Goal {
    std::uint64_t best_value = 0;
    bool has_varied = false;  // some run has had another value in one of its slots
  };

  [[nodiscard]] Goal goal(SiteIndex site) const {
    return site < goals_.size() ? goals_[site] : Goal{};
  }
  std::uint32_t slot_of(const Score& score, CorpusChange& change);
  bool verify(std::uint32_t slot, const Find& find, std::uint64_t value);
  void fall_back(std::uint32_t slot);

  const SiteRegistry& sites_;
  MaxMap map_;
  std::vector<Best> bests_;  // by slot
  std::vector<Goal> goals_;  // by site
  std::deque<std::uint32_t> unverified_;
  std::vector<std::uint32_t> unsaved_;
  std::set<std::string> awaited_;  // the names of saved slots that the replay has not met yet
  std::optional<SiteIndex> first_to_share_;
};

}  // namespace ijon
