#include "fleet/fleet_group.h"

#include "support/hash.h"
#include "support/limits.h"

namespace ijon {
namespace {

// One batch to the server ends at either limit. The server answers nobody else while it stores one.
constexpr std::size_t most_published_items = 256;
constexpr std::size_t most_published_bytes = limits::mebibyte;
// A subscription is full at either limit, which bounds the memory that a paused target holds.
constexpr std::size_t most_waiting_inputs = 16384;
constexpr std::size_t most_waiting_bytes = 16 * limits::mebibyte;

}  // namespace

void Outbox::add(const SharedBytes& input) {
  const std::uint64_t hash = content_hash(*input);
  const std::scoped_lock lock{mutex_};
  if (hashes_.insert(hash).second) finds_.push_back({input, hash});
}

void Outbox::add_best(const std::string& slot, const SharedBytes& input) {
  Item latest{input, content_hash(*input), slot};
  const std::scoped_lock lock{mutex_};
  auto& [stamp, item] = best_[slot];
  waiting_slots_.erase(std::exchange(stamp, ++last_stamp_));
  waiting_slots_[stamp] = slot;
  item = std::move(latest);
}

Outbox::Batch Outbox::next(std::size_t most_best) const {
  Batch batch;
  const std::scoped_lock lock{mutex_};
  for (auto next = waiting_slots_.rbegin();
       next != waiting_slots_.rend() && batch.stamps.size() < most_best; ++next) {
    batch.stamps.push_back(next->first);
    batch.items.push_back(best_.at(next->second).second);
  }
  std::size_t bytes = 0;
  for (batch.end = delivered_;
       batch.end < finds_.size() && batch.items.size() < most_published_items &&
       bytes < most_published_bytes;
       ++batch.end) {
    bytes += batch.items.emplace_back(finds_[batch.end]).bytes->size();
  }
  batch.is_full = batch.end < finds_.size();
  return batch;
}

void Outbox::mark_delivered(const Batch& batch) {
  const std::scoped_lock lock{mutex_};
  delivered_ = batch.end;
  for (const std::uint64_t stamp : batch.stamps) waiting_slots_.erase(stamp);
}

void Outbox::start_over() {
  const std::scoped_lock lock{mutex_};
  delivered_ = 0;
  for (const auto& [slot, best] : best_) waiting_slots_[best.first] = slot;
}

Subscription::Batch Subscription::take() {
  const std::scoped_lock lock{mutex_};
  bytes_ = 0;
  return {std::exchange(waiting_.inputs, {}), waiting_.end};
}

std::optional<std::string> Subscription::wants(std::uint64_t stream) {
  const std::scoped_lock lock{mutex_};
  FleetCursor& end = waiting_.end;
  if (end.stream != stream) end = {stream, end.build};
  if (waiting_.inputs.size() >= most_waiting_inputs || bytes_ >= most_waiting_bytes) {
    return std::nullopt;
  }
  return end.entry;
}

void Subscription::deliver(const std::vector<SharedBytes>& inputs, const std::string& last_entry) {
  const std::scoped_lock lock{mutex_};
  for (const SharedBytes& input : inputs) bytes_ += waiting_.inputs.emplace_back(input)->size();
  waiting_.end.entry = last_entry;
}

std::shared_ptr<Subscription> FleetGroup::subscribe(FleetCursor start) {
  auto subscription = std::make_shared<Subscription>(std::move(start));
  const std::scoped_lock lock{mutex_};
  std::erase_if(subscriptions_, [](const auto& known) { return known.expired(); });
  subscriptions_.push_back(subscription);
  return subscription;
}

std::vector<std::shared_ptr<Subscription>> FleetGroup::subscriptions() {
  std::vector<std::shared_ptr<Subscription>> live;
  const std::scoped_lock lock{mutex_};
  for (const auto& known : subscriptions_) {
    if (auto subscription = known.lock()) live.push_back(std::move(subscription));
  }
  return live;
}

}  // namespace ijon
