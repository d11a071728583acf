#include "program/branches/values.h"

#include <algorithm>

#include "program/branches/tuning.h"

namespace ijon {
namespace {

using Kind = Term::Kind;

template <class Number>
bool holds(Kind relation, Number left, Number right) {
  switch (relation) {
    case Kind::equal: return left == right;
    case Kind::unequal: return left != right;
    case Kind::less: return left < right;
    case Kind::less_or_equal: return left <= right;
    case Kind::greater: return left > right;
    default: return left >= right;
  }
}

std::int64_t compute(const Term& operation, std::int64_t left, std::int64_t right) {
  const auto first = static_cast<std::uint64_t>(left);
  const auto second = static_cast<std::uint64_t>(right);
  switch (operation.kind) {
    case Kind::add: return static_cast<std::int64_t>(first + second);
    case Kind::subtract: return static_cast<std::int64_t>(first - second);
    case Kind::multiply: return static_cast<std::int64_t>(first * second);
    case Kind::bit_and: return left & right;
    case Kind::bit_or: return left | right;
    case Kind::bit_xor: return left ^ right;
    case Kind::shift_left: return static_cast<std::int64_t>(first << second % 64);
    case Kind::shift_right: return left >> second % 64;
    default:
      return static_cast<std::int64_t>(operation.is_unsigned ? holds(operation.kind, first, second)
                                                             : holds(operation.kind, left, right));
  }
}

Values combine_numbers(const Term& operation, const Values& left, const Values& right) {
  Values result;
  for (const std::int64_t first : left.numbers) {
    for (const std::int64_t second : right.numbers) {
      result.add(Values::only(compute(operation, first, second)));
      if (result.numbers.size() > tuning::most_computed_values) return Values::anything();
    }
  }
  return result;
}

Values combine_unknown(const Term& operation, const Values& right, bool is_modest) {
  if (operation.kind < Kind::equal) return Values::anything();
  const bool is_guard = is_modest && operation.kind > Kind::unequal && right.numbers.size() == 1 &&
                        is_huge(right.numbers[0], operation.is_unsigned);
  if (!is_guard) return {.numbers = {0, 1}};
  return Values::only(operation.kind < Kind::greater ? 1 : 0);
}

}  // namespace

bool is_huge(std::int64_t bound, bool is_unsigned) {
  return bound >= tuning::least_huge_bound || (is_unsigned && bound < 0);
}

bool Values::has(std::int64_t number) const {
  return is_anything || std::ranges::binary_search(numbers, number);
}

bool Values::add(const Values& others) {
  const bool is_first_allocation = others.is_allocation && !is_allocation;
  is_allocation |= others.is_allocation;
  if (is_anything || (!others.is_anything && std::ranges::includes(numbers, others.numbers))) {
    return is_first_allocation;
  }
  std::vector<std::int64_t> all;
  std::ranges::set_union(numbers, others.numbers, std::back_inserter(all));
  is_anything = others.is_anything || all.size() > tuning::most_values;
  numbers = is_anything ? std::vector<std::int64_t>{} : std::move(all);
  if (!remedy) remedy = others.remedy;
  return true;
}

Values combine(const Term& operation, const Values& left, const Values& right, bool is_modest) {
  Values result;
  if (operation.kind == Kind::either) {
    result = left;
    result.add(right);
  } else if (left.empty() || right.empty()) {
    return result;
  } else if (left.is_anything || right.is_anything || operation.kind == Kind::other_arithmetic) {
    result = combine_unknown(operation, right, is_modest);
  } else {
    result = combine_numbers(operation, left, right);
  }
  result.remedy = left.remedy ? left.remedy : right.remedy;
  return result;
}

}  // namespace ijon
