#include "corpus/coverage_queue.h"

#include "support/hash.h"

namespace ijon {

std::uint32_t CoverageQueue::add_without_file(Entry entry) {
  if (free_ids_.empty()) {
    entries_.push_back(std::move(entry));
    return static_cast<std::uint32_t>(entries_.size() - 1);
  }
  const std::uint32_t id = free_ids_.back();
  free_ids_.pop_back();
  entries_[id] = std::move(entry);
  return id;
}

void CoverageQueue::give_file(std::uint32_t id) {
  Entry& entry = entries_[id];
  entry.file = files_++;
  contents_[content_hash(*entry.bytes)] = true;
  pending_ += entry.turns == 0 ? 1 : 0;
  favoured_ += entry.is_favoured() ? 1 : 0;
}

void CoverageQueue::remove(std::uint32_t id) {
  entries_[id] = {};
  free_ids_.push_back(id);
}

bool CoverageQueue::contains(ByteView bytes) const { return contents_.get(content_hash(bytes)); }

void CoverageQueue::compete(std::uint32_t id, const Observation& observation,
                            CoverageMap& coverage) {
  Entry& entry = entries_[id];
  for (const Feature& feature : observation.features) {
    std::optional<std::uint32_t>& favoured = coverage.favoured_entry(feature);
    if (favoured) {
      Entry& holder = entries_[*favoured];
      if (holder.price <= entry.price) continue;
      favoured_ -= --holder.favoured_features == 0 && holder.has_file() ? 1 : 0;
    }
    favoured = id;
    favoured_ += entry.favoured_features++ == 0 && entry.has_file() ? 1 : 0;
  }
}

}  // namespace ijon
