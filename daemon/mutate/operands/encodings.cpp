#include "mutate/operands/encodings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <functional>
#include <limits>
#include <string_view>

namespace ijon {
namespace {

// Fewer bytes would be found by chance.
constexpr std::size_t least_encoded_bytes = 3;
constexpr std::size_t least_shifted_bytes = 4;

bool contains(ByteView input, ByteView sought) {
  return !sought.empty() && as_text(input).find(as_text(sought)) != std::string_view::npos;
}

// Writes each group of so many bits as one of the digits. A last group that is not whole is left
// out, since the bytes that follow decide it.
Bytes in_digits(ByteView bytes, std::string_view digits) {
  const int width = std::countr_zero(digits.size());
  Bytes text;
  unsigned bits = 0;
  int count = 0;
  for (const std::uint8_t byte : bytes) {
    bits = bits << 8 | byte;
    for (count += 8; count >= width; count -= width) {
      text.push_back(digits[bits >> (count - width) & (digits.size() - 1)]);
    }
  }
  return text;
}

Bytes with_each(ByteView bytes, const std::function<int(std::uint8_t)>& change) {
  Bytes changed(bytes.size());
  std::ranges::transform(bytes, changed.begin(), change);
  return changed;
}

Bytes widened(ByteView bytes) {
  Bytes wide(2 * bytes.size());
  for (std::size_t at = 0; at < bytes.size(); at++) wide[2 * at] = bytes[at];
  return wide;
}

void add_fixed_encodings(ByteView input, ByteView seen, ByteView wanted,
                         std::vector<Substitution>& found) {
  for (const std::string_view digits :
       {"0123456789abcdef", "0123456789ABCDEF",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"}) {
    Bytes text = in_digits(seen, digits);
    if (!contains(input, text)) continue;
    // A zero byte completes base64's last digit.
    Bytes padded = to_bytes(wanted);
    padded.push_back(0);
    Bytes other = in_digits(padded, digits);
    const std::size_t width = std::countr_zero(digits.size());
    other.resize((8 * wanted.size() + width - 1) / width);
    found.push_back({std::move(text), std::move(other)});
  }
  if (contains(input, widened(seen))) found.push_back({widened(seen), widened(wanted)});
}

void add_other_case(ByteView input, ByteView seen, ByteView wanted,
                    std::vector<Substitution>& found) {
  const auto lower = [](std::uint8_t byte) { return std::tolower(byte); };
  const auto place = std::ranges::search(input, seen, {}, lower, lower);
  if (place.empty()) return;
  const Bytes present(place.begin(), place.end());
  found.push_back({present, to_bytes(wanted)});
  found.push_back({present, with_each(wanted, lower)});
  found.push_back({present, with_each(wanted, [](int byte) { return std::toupper(byte); })});
}

// `key` gives the constant that turns an operand's byte into the input's, and `apply` applies it.
template <class Key, class Apply>
void add_shifted(ByteView input, ByteView seen, ByteView wanted, Key key, Apply apply,
                 std::vector<Substitution>& found) {
  // Any run of one value would match a run of another.
  if (seen.size() < least_shifted_bytes || std::ranges::count(seen, seen[0]) == std::ssize(seen)) {
    return;
  }
  for (std::size_t at = 0; at + seen.size() <= input.size(); at++) {
    const std::uint8_t constant = key(input[at], seen[0]);
    const auto encode = [&](std::uint8_t byte) -> std::uint8_t { return apply(byte, constant); };
    if (std::ranges::equal(input.subspan(at, seen.size()), seen, {}, {}, encode)) {
      found.push_back({with_each(seen, encode), with_each(wanted, encode)});
      return;
    }
  }
}

template <class Real>
std::array<Real, 3> with_neighbours(double value) {
  constexpr Real most = std::numeric_limits<Real>::max();
  const auto near =
      static_cast<Real>(std::isinf(value) ? value : std::clamp<double>(value, -most, most));
  return {near, std::nextafter(near, most), std::nextafter(near, -most)};
}

template <class Real>
void add_binary(ByteView input, double seen, double wanted, std::vector<Substitution>& found) {
  const auto bytes_of = [](Real value, bool is_reversed) {
    auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof value>>(value);
    if (is_reversed) std::ranges::reverse(bytes);
    return to_bytes(bytes);
  };
  const Real stored = with_neighbours<Real>(seen)[0];
  if (stored != seen && !std::isnan(seen)) return;
  for (const bool is_reversed : {false, true}) {
    if (!contains(input, bytes_of(stored, is_reversed))) continue;
    for (const Real each : with_neighbours<Real>(wanted)) {
      found.push_back({bytes_of(stored, is_reversed), bytes_of(each, is_reversed)});
    }
  }
}

template <class Real>
void add_text(ByteView input, double seen, double wanted, std::vector<Substitution>& found) {
  const std::string_view text = as_text(input);
  for (std::size_t at = 0; (at = text.find_first_of("-.0123456789", at)) < text.size();) {
    Real value = 0;
    const auto [end, error] = std::from_chars(&text[at], text.data() + text.size(), value);
    const std::string_view number(&text[at], end);
    at += std::max<std::size_t>(number.size(), 1);
    if (error != std::errc{} || value != seen) continue;
    for (const Real each : with_neighbours<Real>(wanted)) {
      std::array<char, 32> digits{};
      char* const last = std::to_chars(digits.begin(), digits.end(), each).ptr;
      found.push_back({to_bytes(number), Bytes(digits.data(), last)});
    }
    return;
  }
}

}  // namespace

std::vector<Substitution> encodings_of_bytes(ByteView input, ByteView seen, ByteView wanted) {
  std::vector<Substitution> found;
  if (seen.size() < least_encoded_bytes) return found;
  add_fixed_encodings(input, seen, wanted, found);
  add_other_case(input, seen, wanted, found);
  if (!found.empty()) return found;
  add_shifted(input, seen, wanted, std::minus{}, std::plus{}, found);
  add_shifted(input, seen, wanted, std::bit_xor{}, std::bit_xor{}, found);
  return found;
}

std::vector<Substitution> encodings_of_real(ByteView input, double seen, double wanted,
                                            bool is_float) {
  std::vector<Substitution> found;
  add_binary<float>(input, seen, wanted, found);
  add_binary<double>(input, seen, wanted, found);
  (is_float ? add_text<float> : add_text<double>)(input, seen, wanted, found);
  return found;
}

}  // namespace ijon
