#include "schedule/steering.h"

#include <algorithm>

#include "schedule/tuning.h"

namespace ijon {

Steering::Steering(std::shared_ptr<const Distances> distances)
    : distances_(std::move(distances)), destinations_(distances_->destinations) {}

void Steering::add(std::uint32_t entry, const Observation& observation) {
  std::vector<std::uint8_t> least(destinations_.size(), Distances::far);
  for (const Feature& feature : observation.features) {
    const std::span<const std::uint8_t> row = distances_->of_feature(feature.key);
    for (std::size_t index = 0; index < row.size(); index++)
      least[index] = std::min(least[index], row[index]);
  }
  entries_++;
  const Cost now = next() == nullptr ? Cost{} : next()->due;
  for (std::size_t index = 0; index < least.size(); index++) {
    Destination& destination = destinations_[index];
    if (least[index] == Distances::far || least[index] > destination.distance) continue;
    if (least[index] < destination.distance) destination = {.distance = least[index], .due = now};
    destination.entries.push_back(entry);
    destination.turns.join();
  }
}

const Steering::Destination* Steering::next() const {
  const Destination* first = nullptr;
  for (const Destination& each : destinations_) {
    if (!each.entries.empty() && (first == nullptr || each.due < first->due)) first = &each;
  }
  return first;
}

std::optional<Steering::Pick> Steering::pick() const {
  const Destination* destination = next();
  if (destination == nullptr || lead_ > Cost{}) return std::nullopt;
  const std::uint32_t place = destination->turns.next();
  return Pick{static_cast<std::uint32_t>(destination - destinations_.data()), place,
              destination->entries[place]};
}

void Steering::charge(const std::optional<Pick>& pick, Cost cost, double power) {
  if (!pick) {
    if (next() != nullptr) lead_ -= cost / (1 - tuning::steered_share);
    return;
  }
  Destination& destination = destinations_[pick->destination];
  const double crowd =
      static_cast<double>(destination.entries.size()) / static_cast<double>(entries_);
  // Where every entry is as near as any other, the ordinary schedule knows better.
  lead_ += cost / tuning::steered_share * (1 + tuning::crowd_discount * crowd * crowd);
  destination.due += cost * (1 + tuning::crowd_discount * crowd);
  // A nearer entry may have replaced them all since the turn began.
  if (pick->place < destination.entries.size() && destination.entries[pick->place] == pick->entry) {
    destination.turns.charge(pick->place, cost / power);
  }
}

std::span<const std::uint32_t> Steering::nearest_entries() const {
  const Destination* destination = next();
  return destination == nullptr ? std::span<const std::uint32_t>{} : destination->entries;
}

}  // namespace ijon
