#include "schedule/turn_queue.h"

namespace ijon {

std::uint32_t TurnQueue::join() {
  const auto place = static_cast<std::uint32_t>(heap_.size());
  heap_.emplace_back();
  indices_.push_back(place);
  refresh(place);
  return place;
}

void TurnQueue::charge(std::uint32_t place, Cost amount) {
  Item item = heap_[indices_[place]];
  item.charged += amount;
  settle(indices_[place], item);
}

void TurnQueue::refresh(std::uint32_t place) {
  settle(indices_[place], {Cost{}, ++serial_, place});
}

// Moves the gap at `index` up or down to where the item belongs.
void TurnQueue::settle(std::size_t index, Item item) {
  const auto fill_from = [&](std::size_t other) {
    heap_[index] = heap_[other];
    indices_[heap_[index].place] = static_cast<std::uint32_t>(index);
    index = other;
  };
  while (index > 0 && item.goes_before(heap_[(index - 1) / 2])) fill_from((index - 1) / 2);
  for (std::size_t child = 2 * index + 1; child < heap_.size(); child = 2 * index + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].goes_before(heap_[child])) child++;
    if (!heap_[child].goes_before(item)) break;
    fill_from(child);
  }
  heap_[index] = item;
  indices_[item.place] = static_cast<std::uint32_t>(index);
}

}  // namespace ijon
