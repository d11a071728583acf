// Tells the numbers that count or measure something from those that only name something.
#pragma once

#include <vector>

#include "program/branches/program.h"

namespace ijon {

class Quantities {
 public:
  explicit Quantities(const SourceProgram& program);

  // Whether it is a sum or a difference, or reads a counter, a length or a copy of one. Bits that
  // are masked out of one are not.
  [[nodiscard]] bool includes(const Expression& expression) const;

 private:
  std::vector<bool> is_quantity_;  // by cell
};

}  // namespace ijon
