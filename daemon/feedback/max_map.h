#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "feedback/observation.h"
#include "support/key_map.h"

namespace ijon {

// The global max-map: the best value of each slot, and the size of the input that has it.
class MaxMap {
 public:
  struct Slot {
    SiteIndex site = edge_site;
    std::uint64_t key = 0;  // the user's number for it
    std::uint64_t value = 0;
    std::size_t size = SIZE_MAX;  // SIZE_MAX until it has a value
    bool at_limit = false;
  };

  enum class Change : std::uint8_t { none, shorter, better };

  explicit MaxMap(std::size_t capacity) : capacity_(capacity) {}

  // Gives the site a fixed number of slots of its own, which leave the capacity to the others.
  void set_apart(SiteIndex site) { sites_apart_.insert(site); }

  // The index of a score's slot. A new key gets a new slot while there are more than `held_back`
  // left; after that it shares one of its site's. A site always gets its first.
  std::uint32_t slot_of(const Score& score, std::size_t held_back = 0);
  [[nodiscard]] std::optional<std::uint32_t> find(const Score& score) const;

  // A tie goes to the shorter input. A slot at its limit takes no better value.
  Change offer(std::uint32_t slot, const Score& score, std::size_t size);

  [[nodiscard]] bool has_value(std::uint32_t slot) const { return slots_[slot].size != SIZE_MAX; }
  [[nodiscard]] bool differs(std::uint32_t slot, const Score& score) const {
    return has_value(slot) && slots_[slot].value != score.value;
  }

  // The next offer then wins it.
  void clear(std::uint32_t slot) { slots_[slot] = {slots_[slot].site, slots_[slot].key}; }

  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  [[nodiscard]] bool is_full() const { return common_slots_ >= capacity_; }
  [[nodiscard]] std::vector<std::uint32_t> slots_of(SiteIndex site) const {
    return by_site_.contains(site) ? by_site_.at(site) : std::vector<std::uint32_t>{};
  }
  [[nodiscard]] bool has_shared() const { return has_shared_; }

 private:
  [[nodiscard]] std::optional<std::uint32_t> shared_slot(const Score& score) const;
  [[nodiscard]] bool has_room(SiteIndex site, std::size_t held_back) const;

  std::size_t capacity_;
  std::size_t common_slots_ = 0;  // those that count towards it
  std::set<SiteIndex> sites_apart_;
  bool has_shared_ = false;
  std::vector<Slot> slots_;
  KeyMap<std::optional<std::uint32_t>> indices_;
  std::map<SiteIndex, std::vector<std::uint32_t>> by_site_;
};

}  // namespace ijon
