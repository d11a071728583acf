#pragma once

#include <cstdint>

#include "execute/layout.h"
#include "support/bytes.h"

namespace ijon {

// A recorded comparison, with its sizes made safe.
class Comparison {
 public:
  explicit Comparison(const ijon_comparison& record);

  [[nodiscard]] std::uint64_t place() const { return record_.place; }
  [[nodiscard]] ijon_comparison_kind kind() const {
    return static_cast<ijon_comparison_kind>(record_.kind);
  }
  // Of numbers that fit in eight bytes.
  [[nodiscard]] bool is_numeric() const { return record_.kind <= IJON_COMPARISON_REALS; }
  [[nodiscard]] bool has_constant() const {
    return kind() == IJON_COMPARISON_CONSTANT || kind() == IJON_COMPARISON_CASE;
  }
  [[nodiscard]] ByteView a() const { return {record_.a, record_.a_size}; }
  [[nodiscard]] ByteView b() const { return {record_.b, record_.b_size}; }
  [[nodiscard]] bool is_equal() const;

  // Tells apart what the program asks for: the place and, if there is one, the constant.
  [[nodiscard]] std::uint64_t question() const;

  // Two measures of how near the operands are. Each is greatest, UINT64_MAX, when they are equal.

  // By their distance as numbers. Floating-point ones are as far apart as there are values between.
  [[nodiscard]] std::uint64_t nearness() const;
  // By the bits that match, from the lowest bit of the first byte up to the first that differs. The
  // low bits of a sum or a product depend only on the low bits of its parts.
  [[nodiscard]] std::uint64_t matching_low_bits() const;

 private:
  ijon_comparison record_;
};

// The single characters that a run looked for last, any of which may end a field.
[[nodiscard]] Bytes delimiters_in(std::span<const Comparison> comparisons, std::size_t most);

// A bit for each position at which two operands differ, or which only one of them has.
[[nodiscard]] std::uint32_t differing_bytes(ByteView a, ByteView b);

}  // namespace ijon
