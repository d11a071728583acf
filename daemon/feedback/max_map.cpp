#include "feedback/max_map.h"

namespace ijon {

std::optional<std::uint32_t> MaxMap::shared_slot(const Score& score) const {
  const auto own = by_site_.find(score.site);
  if (own == by_site_.end()) return std::nullopt;
  return own->second[ijon_simple_hash(score.slot) % own->second.size()];
}

std::optional<std::uint32_t> MaxMap::find(const Score& score) const {
  const std::optional<std::uint32_t> index = indices_.get(slot_key(score.site, score.slot));
  return index || !is_full() ? index : shared_slot(score);
}

std::uint32_t MaxMap::slot_of(const Score& score, std::size_t held_back) {
  const std::uint64_t key = slot_key(score.site, score.slot);
  if (const std::optional<std::uint32_t> index = indices_.get(key)) return *index;
  if (slots_.size() + held_back >= capacity_) {
    if (const std::optional<std::uint32_t> shared = shared_slot(score)) {
      has_shared_ = true;
      return *shared;
    }
  }
  const auto index = static_cast<std::uint32_t>(slots_.size());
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
