#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "fleet/fleet_group.h"
#include "model/checkpoint.h"

namespace ijon {

// The log of all that the targets of one group have found, in order. Each member reads it with a
// cursor of its own, so a slow or paused member holds nobody up, and one that joins late misses
// nothing. Thread-safe.
class Group {
 public:
  // A reader's place; a new one is at the start.
  using Cursor = std::uint64_t;

  // With `fleet`, all that is published goes to other machines too.
  explicit Group(FleetGroup* fleet = nullptr) : fleet_(fleet) {}

  [[nodiscard]] FleetGroup* fleet() const { return fleet_; }

  // An input that the group already has is dropped. Otherwise two members would pass it back and
  // forth.
  void publish(const std::string& finder, const SharedBytes& input);

  // Replaces the finder's earlier input for that slot.
  void publish(const std::string& finder, const BestInput& best);

  // Sends a crash to the fleet. The members on this machine do not get it.
  void publish_crash(const SharedBytes& input);

  // The next finds of the other members, up to `most`.
  [[nodiscard]] std::vector<Import> read(const std::string& reader, Cursor& cursor,
                                         std::size_t most) const;

 private:
  struct Find {
    std::string finder;
    SharedBytes bytes;
  };

  FleetGroup* fleet_;
  mutable std::mutex mutex_;
  Cursor end_ = 0;
  std::map<Cursor, Find> finds_;
  std::unordered_set<std::uint64_t> queue_hashes_;
  std::map<std::pair<std::string, std::string>, Cursor> best_places_;  // by finder and slot
};

}  // namespace ijon
