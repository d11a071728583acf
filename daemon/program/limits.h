// The values at which a program's code breaks, as its probes of the kind `limit` describe them.
#pragma once

#include <cstdint>
#include <vector>

#include "program/probe_table.h"

namespace ijon {

// A number that has to stay on one side of a bound, or away from it.
class Limit {
 public:
  // All that the table has. They point into it.
  [[nodiscard]] static std::vector<Limit> all_in(const ProbeTable& table);

  [[nodiscard]] const Probe& probe() const { return *probe_; }
  // They push the number.
  [[nodiscard]] const std::vector<ijon_step>& steps() const { return steps_; }

  // Both take the number as a watch reports it. The distance is that to the nearest value that
  // breaks the limit, from either side. A sum that only just wraps is small, and so passes a check.
  [[nodiscard]] std::uint64_t distance_of(std::uint64_t word) const;
  [[nodiscard]] bool is_broken_by(std::uint64_t word) const;

 private:
  const Probe* probe_ = nullptr;
  std::vector<ijon_step> steps_;
  ijon_type type_ = IJON_TYPE_SIGNED;
  long double first_wrong_ = 0;
  int wrong_side_ = 0;  // 1 if all greater values are wrong too, and -1 if all lesser ones are
};

}  // namespace ijon
