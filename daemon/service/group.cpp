#include "service/group.h"

#include "support/hash.h"

namespace ijon {

void Group::publish(const std::string& finder, const SharedBytes& input) {
  if (fleet_ != nullptr) fleet_->outbox().add(input);
  const std::uint64_t hash = content_hash(*input);
  const std::scoped_lock lock{mutex_};
  if (queue_hashes_.insert(hash).second) finds_[end_++] = {finder, input};
}

void Group::publish(const std::string& finder, const BestInput& best) {
  if (fleet_ != nullptr) fleet_->outbox().add_best(finder + "/" + best.name, best.bytes);
  const std::scoped_lock lock{mutex_};
  const auto place = best_places_.try_emplace({finder, best.name}, end_).first;
  finds_.erase(std::exchange(place->second, end_));
  finds_[end_++] = {finder, best.bytes};
}

void Group::publish_crash(const SharedBytes& input) {
  if (fleet_ != nullptr) fleet_->outbox().add(input);
}

std::vector<Import> Group::read(const std::string& reader, Cursor& cursor, std::size_t most) const {
  std::vector<Import> imports;
  const std::scoped_lock lock{mutex_};
  for (auto next = finds_.lower_bound(cursor); next != finds_.end() && imports.size() < most;
       ++next) {
    const Find& find = next->second;
    if (find.finder != reader) {
      imports.push_back({find.bytes, Origin::shared, "a find of " + find.finder});
    }
    cursor = next->first + 1;
  }
  return imports;
}

}  // namespace ijon
