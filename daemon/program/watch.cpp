#include "program/watch.h"

#include <algorithm>
#include <bit>

namespace ijon {

bool Watch::add(const Probe& probe, std::span<const Item> items) {
  std::vector<ijon_step> steps;
  for (const Item& item : items) {
    steps.insert(steps.end(), item.steps.begin(), item.steps.end());
    steps.push_back({.operation = IJON_WATCH, .source = first_site + item.number});
  }
  if (!steps.empty() && !orders_->add(probe.order(most_hits_), steps)) return false;
  for (const Item& item : items) numbers_ = std::max(numbers_, item.number + 1);
  return true;
}

void Watch::leave_out_unwritten(const ProbeTable& table) {
  constexpr std::uint32_t most_objects_of_a_place = 1 << 14;
  for (const Probe& probe : table.fresh_probes())
    orders_->add(probe.order(most_objects_of_a_place), {});
}

long double number_of(std::uint64_t word, ijon_type type) {
  if (type == IJON_TYPE_REAL) return std::bit_cast<double>(word);
  if (type == IJON_TYPE_UNSIGNED) return static_cast<long double>(word);
  return static_cast<long double>(static_cast<std::int64_t>(word));
}

}  // namespace ijon
