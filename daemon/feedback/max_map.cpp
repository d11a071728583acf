#include "feedback/max_map.h"

#include "feedback/tuning.h"

namespace ijon {

std::optional<std::uint32_t> MaxMap::shared_slot(const Score& score) const {
  const auto own = by_site_.find(score.site);
  if (own == by_site_.end()) return std::nullopt;
  return own->second[ijon_simple_hash(score.slot) % own->second.size()];
}

bool MaxMap::has_room(SiteIndex site, std::size_t held_back) const {
  if (!sites_apart_.contains(site)) return common_slots_ + held_back < capacity_;
  return !by_site_.contains(site) || by_site_.at(site).size() < tuning::slots_of_an_automatic_goal;
}

std::optional<std::uint32_t> MaxMap::find(const Score& score) const {
  const std::optional<std::uint32_t> index = indices_.get(slot_key(score.site, score.slot));
  return index || has_room(score.site, 0) ? index : shared_slot(score);
}

std::uint32_t MaxMap::slot_of(const Score& score, std::size_t held_back) {
  const std::uint64_t key = slot_key(score.site, score.slot);
  if (const std::optional<std::uint32_t> index = indices_.get(key)) return *index;
  const bool is_common = !sites_apart_.contains(score.site);
  if (!has_room(score.site, held_back)) {
    if (const std::optional<std::uint32_t> shared = shared_slot(score)) {
      has_shared_ |= is_common;
      return *shared;
    }
  }
  const auto index = static_cast<std::uint32_t>(slots_.size());
  common_slots_ += is_common ? 1 : 0;
  slots_.push_back({.site = score.site, .key = score.slot});
  by_site_[score.site].push_back(index);
  indices_[key] = index;
  return index;
}

MaxMap::Change MaxMap::offer(std::uint32_t slot, const Score& score, std::size_t size) {
  Slot& best = slots_[slot];
  const bool is_better = best.size == SIZE_MAX || (score.value > best.value && !best.at_limit);
  if (!is_better && (score.value != best.value || size >= best.size)) return Change::none;
  best.value = score.value;
  best.size = size;
  best.at_limit = score.at_limit;
  return is_better ? Change::better : Change::shorter;
}

}  // namespace ijon
