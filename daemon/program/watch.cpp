#include "program/watch.h"

#include <algorithm>
#include <bit>

namespace ijon {

bool Watch::add(const Probe& probe, std::span<const Item> items) {
  // Each address gets an order of its own, so that a bad one does not silence the others.
  ProbeOrders added;
  std::vector<ijon_step> steps;
  for (std::size_t index = 0; index < items.size(); index++) {
    const Item& item = items[index];
    steps.push_back(item.step);
    steps.push_back({.operation = IJON_WATCH, .source = first_site + item.number});
    const auto pointer_of = [](const ijon_step& step) {
      return step.operation == IJON_PUSH_MEMORY ? step.source : UINT32_MAX;
    };
    if (index + 1 < items.size() && pointer_of(items[index + 1].step) == pointer_of(item.step)) {
      continue;
    }
    if (!added.add(probe.order(most_hits_), steps)) return false;
    steps.clear();
  }
  if (!orders_->add(added)) return false;
  for (const Item& item : items) numbers_ = std::max(numbers_, item.number + 1);
  return true;
}

long double number_of(std::uint64_t word, ijon_type type) {
  if (type == IJON_TYPE_REAL) return std::bit_cast<double>(word);
  if (type == IJON_TYPE_UNSIGNED) return static_cast<long double>(word);
  return static_cast<long double>(static_cast<std::int64_t>(word));
}

}  // namespace ijon
