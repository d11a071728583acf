// The values that a cell or an expression can have: a few numbers, or anything.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "program/branches/program.h"

namespace ijon {

// What the harness would have to do: call a function, or vary one of its arguments.
struct Remedy {
  FunctionId function = 0;
  std::optional<std::uint32_t> parameter;
  BlockId gate = no_block;  // or what input would have to do: reach this block past a roadblock
};

struct Values {
  // Stands for every pointer that is not null.
  static constexpr std::int64_t some_address = std::int64_t{1} << 46;

  static Values anything() { return {.is_anything = true}; }
  static Values only(std::int64_t number) { return {.numbers = {number}}; }

  [[nodiscard]] bool empty() const { return !is_anything && numbers.empty(); }
  [[nodiscard]] bool varies() const { return is_anything || numbers.size() > 1; }
  [[nodiscard]] bool has(std::int64_t number) const;
  // Returns whether that changed anything.
  bool add(const Values& others);

  bool is_anything = false;
  bool is_allocation = false;         // some come straight from an allocator
  std::vector<std::int64_t> numbers;  // sorted
  std::optional<Remedy> remedy;       // that gives it the latest of them
};

// The result of an operation. A comparison gives 0 and 1. With `is_modest`, an unknown number is
// taken to stay below a bound that only guards against overflow.
[[nodiscard]] Values combine(const Term& operation, const Values& left, const Values& right,
                             bool is_modest);

// Whether the number is such a bound.
[[nodiscard]] bool is_huge(std::int64_t bound, bool is_unsigned = false);

}  // namespace ijon
