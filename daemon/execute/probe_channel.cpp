#include "execute/probe_channel.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "execute/segment.h"

namespace ijon {

bool ProbeOrders::add(ijon_order order, const std::vector<ijon_step>& its_steps) {
  if (orders.size() == IJON_MOST_ORDERS || its_steps.size() > UINT16_MAX ||
      steps.size() + its_steps.size() > IJON_MOST_STEPS) {
    return false;
  }
  order.first_step = static_cast<std::uint32_t>(steps.size());
  order.step_count = static_cast<std::uint16_t>(its_steps.size());
  orders.push_back(order);
  steps.insert(steps.end(), its_steps.begin(), its_steps.end());
  return true;
}

bool ProbeOrders::add(const ProbeOrders& others) {
  if (orders.size() + others.orders.size() > IJON_MOST_ORDERS ||
      steps.size() + others.steps.size() > IJON_MOST_STEPS) {
    return false;
  }
  for (ijon_order order : others.orders) {
    order.first_step += static_cast<std::uint32_t>(steps.size());
    orders.push_back(order);
  }
  steps.insert(steps.end(), others.steps.begin(), others.steps.end());
  return true;
}

void ProbeChannel::open(Segment& segment, bool wants_tables) {
  segment_ = &segment;
  segment.reserve(&segment->probes, offsetof(ijon_probes, orders));
  segment->probes.wants_tables = wants_tables ? 1 : 0;
  if (orders_) write_orders();
}

void ProbeChannel::set_orders(const SharedOrders& orders) {
  if (orders == orders_) return;
  orders_ = orders;
  write_orders();
}

void ProbeChannel::write_orders() {
  ijon_probes& probes = (*segment_)->probes;
  probes.serial = ++serial_;
  probes.order_count = 0;
  if (!orders_ || orders_->orders.empty()) return;
  std::vector<ijon_order> sorted = orders_->orders;
  std::ranges::stable_sort(
      sorted, {}, [](const ijon_order& order) { return std::tuple(order.unit, order.probe); });
  segment_->reserve(probes.orders, sorted.size() * sizeof(ijon_order));
  segment_->reserve(probes.steps, orders_->steps.size() * sizeof(ijon_step));
  std::ranges::copy(sorted, probes.orders);
  std::ranges::copy(orders_->steps, probes.steps);
  probes.order_count = static_cast<std::uint32_t>(sorted.size());
}

std::string_view ProbeChannel::tables() const {
  const ijon_probes& probes = (*segment_)->probes;
  const std::uint32_t size = read_once(probes.table_bytes);
  return {reinterpret_cast<const char*>(probes.tables), size <= sizeof probes.tables ? size : 0};
}

bool ProbeChannel::has_lost_tables() const { return (*segment_)->probes.lost_tables != 0; }

}  // namespace ijon
