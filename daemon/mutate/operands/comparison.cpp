#include "mutate/operands/comparison.h"

#include <algorithm>
#include <bit>
#include <cctype>

#include "mutate/numbers.h"
#include "support/hash.h"

namespace ijon {
namespace {

// The bits of a floating-point number, as an integer that is ordered as such numbers are.
std::uint64_t rank_of_real(ByteView bytes) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * bytes.size() - 1);
  const std::uint64_t bits = load_number(bytes, false);
  return (bits & sign) != 0 ? sign - (bits ^ sign) : sign + bits;
}

}  // namespace

Comparison::Comparison(const ijon_comparison& record) : record_(record) {
  record_.kind = std::min<std::uint8_t>(record_.kind, IJON_COMPARISON_WIDE);
  record_.a_size = std::min<std::uint8_t>(record_.a_size, IJON_OPERAND_BYTES);
  record_.b_size = std::min<std::uint8_t>(record_.b_size, IJON_OPERAND_BYTES);
  if (is_numeric())
    record_.a_size = record_.b_size = std::clamp<std::uint8_t>(record_.a_size, 1, 8);
}

bool Comparison::is_equal() const { return std::ranges::equal(a(), b()); }

std::uint64_t Comparison::question() const {
  return has_constant() || !is_numeric() ? content_hash(b(), place()) : ijon_simple_hash(place());
}

std::uint64_t Comparison::nearness() const {
  if (kind() == IJON_COMPARISON_REALS) {
    const std::uint64_t first = rank_of_real(a());
    const std::uint64_t second = rank_of_real(b());
    return ~(std::max(first, second) - std::min(first, second));
  }
  const std::uint64_t difference = load_number(a(), false) - load_number(b(), false);
  const auto distance = static_cast<std::uint64_t>(sign_extend(difference, a().size()));
  return ~std::min(distance, -distance);
}

std::uint64_t Comparison::matching_low_bits() const {
  if (is_equal()) return UINT64_MAX;
  const auto [first, second] = std::ranges::mismatch(a(), b());
  const auto bytes = static_cast<std::uint64_t>(first - a().begin());
  if (first == a().end() || second == b().end()) return 8 * bytes;
  return 8 * bytes + std::countr_zero(static_cast<unsigned>(*first ^ *second));
}

Bytes delimiters_in(std::span<const Comparison> comparisons, std::size_t most) {
  Bytes found;
  for (std::size_t index = comparisons.size(); index-- > 0 && found.size() < most;) {
    const Comparison& comparison = comparisons[index];
    if (!comparison.has_constant() || load_number(comparison.b(), false) > UINT8_MAX) continue;
    const std::uint8_t byte = comparison.b()[0];
    const bool is_character = comparison.b().size() == 1 || std::ispunct(byte) != 0;
    if (is_character && std::ranges::count(found, byte) == 0) found.push_back(byte);
  }
  return found;
}

std::uint32_t differing_bytes(ByteView a, ByteView b) {
  static_assert(IJON_OPERAND_BYTES <= 32);
  std::uint32_t bits = 0;
  for (std::size_t at = 0; at < std::max(a.size(), b.size()); at++) {
    if (at >= a.size() || at >= b.size() || a[at] != b[at]) bits |= 1U << at;
  }
  return bits;
}

}  // namespace ijon
