#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "execute/site.h"
#include "feedback/flood_gate.h"
#include "feedback/observation.h"
#include "model/checkpoint.h"

namespace ijon {

// An annotation's site, or plain edges, and whether the campaign listens to it.
struct SiteState {
  Site site;
  FloodGate gate;
  bool is_muted = false;
  bool has_warned_of_flood = false;

  // These are for an annotation on probes. See search/state/placements.h.
  bool is_automatic = false;
  bool is_asleep = false;      // between its turns, or for good
  bool is_removed = false;     // for good
  bool is_full = false;        // it has all the entries that it may have
  bool holds_entries = false;  // those that only it keeps get no file, and go when it goes

  // It does nothing in the target, and its entries get no turns.
  [[nodiscard]] bool is_off() const { return is_muted || is_asleep; }
  // Its feedback makes no input new.
  [[nodiscard]] bool is_ignored() const { return is_off() || is_full || gate.is_flooding(); }
  // It does nothing in the target. That is so for a flooding state site too: the edges that are
  // taken in its states are ignored with it, and count as plain edges again once it is off.
  [[nodiscard]] bool is_silenced() const { return is_off() || (site.has_edges() && is_ignored()); }
};

// Every site that a campaign has met. Each executor numbers sites in the order in which its own
// target meets them; the indices here are the same for all of a campaign's workers.
class SiteRegistry {
 public:
  SiteRegistry() { add({}); }

  // Returns its index, which is `size() - 1` if the site is new.
  SiteIndex add(const Site& site);

  [[nodiscard]] std::size_t size() const { return sites_.size(); }
  [[nodiscard]] const SiteState& operator[](SiteIndex index) const { return sites_[index]; }
  SiteState& operator[](SiteIndex index) { return sites_[index]; }

  // They take effect with the next `apply_mutes`.
  void set_mutes(std::vector<Mute> mutes) { mutes_ = std::move(mutes); }
  // Returns the sites that this mutes or unmutes.
  std::vector<SiteIndex> apply_mutes();

  // The name of the file in max/ for one slot of a goal.
  [[nodiscard]] std::string slot_name(SiteIndex index, std::uint64_t key) const;

 private:
  std::vector<SiteState> sites_;
  std::map<std::uint64_t, SiteIndex> indices_;  // by Site::id
  std::vector<Mute> mutes_;
};

}  // namespace ijon
