#pragma once

#include <cstdint>
#include <vector>

#include "model/cost.h"

namespace ijon {

// Gives the next turn to whoever has been charged least, and among equals to the newest. So a fresh
// entry goes first, a dead end backs off, and a slow one pays for its time. A member is known by
// its place, counted from 0 as they join. Each operation is logarithmic.
class TurnQueue {
 public:
  std::uint32_t join();
  void charge(std::uint32_t place, Cost amount);
  // As if it had just joined.
  void refresh(std::uint32_t place);
  void retire(std::uint32_t place) { charge(place, retired); }

  [[nodiscard]] bool has_next() const { return !heap_.empty() && heap_[0].charged < retired; }
  [[nodiscard]] std::uint32_t next() const { return heap_[0].place; }

 private:
  static constexpr Cost retired = Cost::infinite();

  struct Item {
    Cost charged;
    std::uint32_t serial = 0;
    std::uint32_t place = 0;

    [[nodiscard]] bool goes_before(const Item& other) const {
      return charged != other.charged ? charged < other.charged : serial > other.serial;
    }
  };

  void settle(std::size_t index, Item item);

  std::vector<Item> heap_;
  std::vector<std::uint32_t> indices_;  // in the heap, by place
  std::uint32_t serial_ = 0;
};

}  // namespace ijon
