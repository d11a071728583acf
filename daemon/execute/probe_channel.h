// The daemon's end of protocol/probes.h: it hands orders to a target, and reads its tables.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "execute/layout.h"

namespace ijon {

class Segment;

// What the probes of a target are to do. The same orders serve every process of one build.
struct ProbeOrders {
  std::vector<ijon_order> orders;  // in any order
  std::vector<ijon_step> steps;

  // Both return false, and add nothing, if the segment would have no room.
  bool add(ijon_order order, const std::vector<ijon_step>& its_steps);
  bool add(const ProbeOrders& others);
};

// Null stands for no orders.
using SharedOrders = std::shared_ptr<const ProbeOrders>;

class ProbeChannel {
 public:
  // For each new segment, before the target starts. It must outlive the calls that follow.
  void open(Segment& segment, bool wants_tables);

  // They hold from the next run on.
  void set_orders(const SharedOrders& orders);

  // The tables of the units that have loaded so far, unchecked. The view holds until the next run.
  [[nodiscard]] std::string_view tables() const;
  [[nodiscard]] bool has_lost_tables() const;

 private:
  void write_orders();

  Segment* segment_ = nullptr;
  SharedOrders orders_;
  std::uint32_t serial_ = 0;
};

}  // namespace ijon
