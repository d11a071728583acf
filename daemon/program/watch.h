// Has probes report the values of their variables. A watch gives the search no feedback.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "execute/probe_channel.h"
#include "execute/run.h"
#include "program/probe_table.h"

namespace ijon {

class Watch {
 public:
  // Steps that push what is to be watched, and the number under which its values are reported.
  // The copies of a probe may share a number.
  struct Item {
    std::vector<ijon_step> steps;
    std::uint32_t number = 0;
  };

  // Each probe reports its first `most_hits` hits in a run.
  explicit Watch(std::uint32_t most_hits) : most_hits_(most_hits) {}

  // Returns false, and adds nothing, if there is no room.
  bool add(const Probe& probe, std::span<const Item> items);

  // Has the shim fill new objects with a pattern, and report no value that is still that pattern.
  // Call it after `add`, since it takes what room is left.
  void leave_out_unwritten(const ProbeTable& table);

  // For Executor::set_probe_orders. Add nothing after this call.
  [[nodiscard]] SharedOrders orders() const { return orders_; }

  // Calls `visit(number, value, count)` once for each value that an item had in the run. Those of
  // one item come in the order in which they first occurred.
  template <class Visit>
  void each_value(const Run& run, Visit visit) const {
    for (const ijon_record record : run.records) {
      const std::uint32_t number = record.site - first_site;
      if (number < numbers_) visit(number, record.value, record.count);
    }
  }

 private:
  // Beyond the sites of placed annotations.
  static constexpr std::uint32_t first_site = 2 * IJON_FIRST_PROBE_SITE;

  std::uint32_t most_hits_;
  std::uint32_t numbers_ = 0;
  std::shared_ptr<ProbeOrders> orders_ = std::make_shared<ProbeOrders>();
};

// The value of a word that was reported for a variable of that type. It holds any of them exactly.
[[nodiscard]] long double number_of(std::uint64_t word, ijon_type type);

}  // namespace ijon
