#include "mutate/operands/replacements.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>

#include "mutate/numbers.h"
#include "mutate/stretches.h"
#include "mutate/tuning.h"

namespace ijon {
namespace {

constexpr std::size_t most_places = 4;

// Whether a number of `size` bytes could have been read from `width` bytes, signed or not.
bool fits(std::uint64_t number, std::size_t size, std::size_t width) {
  return width >= size || number >> (8 * width) == 0 ||
         sign_extend(number, width) == sign_extend(number, size);
}

Bytes encoded(std::uint64_t number, std::size_t width, bool big_endian) {
  Bytes bytes(width);
  store_number(bytes, big_endian, number);
  return bytes;
}

ByteView without_final_zero(ByteView text) {
  return !text.empty() && text.back() == 0 ? text.first(text.size() - 1) : text;
}

double real_in(ByteView bytes) {
  const std::uint64_t bits = load_number(bytes, std::endian::native == std::endian::big);
  return bytes.size() == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                       : std::bit_cast<double>(bits);
}

Bytes hexadecimal_of(std::uint64_t number) {
  std::array<char, 2 * sizeof number> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr};
}

// Adds 1 or -1 to a number of any length, whose lowest byte is first.
Bytes next_to(ByteView number, int step) {
  Bytes next = to_bytes(number);
  for (std::uint8_t& byte : next) {
    byte += step;
    if (byte != (step > 0 ? 0 : UINT8_MAX)) break;
  }
  return next;
}

}  // namespace

// The last, where a run usually stopped, and some others.
std::vector<std::size_t> Replacer::places_of(ByteView sought) {
  std::vector<std::size_t> places;
  const std::string_view text = as_text(input_);
  std::size_t count = 0;
  std::size_t last = 0;
  for (std::size_t at = text.find(as_text(sought)); at != std::string_view::npos;
       at = text.find(as_text(sought), at + 1)) {
    last = at;
    if (++count <= most_places) {
      places.push_back(at);
    } else if (random_.below(count) < most_places) {
      places[random_.below(most_places)] = at;
    }
  }
  if (count > 0 && std::ranges::count(places, last) == 0) places[0] = last;
  return places;
}

void Replacer::add(std::size_t at, std::size_t erased, ByteView inserted) {
  const ByteView rest = input_.subspan(std::min(at + erased, input_.size()));
  const auto room = batch_.open(at + inserted.size() + rest.size());
  std::ranges::copy(rest,
                    std::ranges::copy(inserted, std::copy_n(input_.begin(), at, room.begin())).out);
  batch_.close(std::min(room.size(), max_length_));
}

bool Replacer::replace_number(std::uint64_t seen, std::uint64_t wanted, std::size_t size,
                              bool or_next_to) {
  bool is_found = false;
  // The widest reading that is found is the likeliest.
  for (const std::size_t width : {8, 7, 6, 5, 4, 3, 2, 1}) {
    if (is_found || width > size || !fits(seen, size, width) || !fits(wanted, size, width))
      continue;
    for (const bool big_endian : {false, true}) {
      if (big_endian && width == 1) continue;
      for (const std::size_t at : places_of(encoded(seen, width, big_endian))) {
        is_found = true;
        tokens_.add(encoded(wanted, width, big_endian));
        add(at, width, encoded(wanted, width, big_endian));
        if (!or_next_to) continue;
        // One of the two gets past a bound. The other is the last within it, where code that is off
        // by one breaks.
        add(at, width, encoded(wanted + 1, width, big_endian));
        add(at, width, encoded(wanted - 1, width, big_endian));
      }
    }
  }
  if (size == 1) return is_found;
  const Bytes digits = to_bytes(std::to_string(sign_extend(seen, size)));
  for (const std::size_t at : places_of(digits)) {
    add(at, digits.size(), to_bytes(std::to_string(sign_extend(wanted, size))));
    if (or_next_to)
      add(at, digits.size(),
          to_bytes(std::to_string(static_cast<std::int64_t>(sign_extend(wanted, size) + 1ULL))));
  }
  if (is_found || seen <= UINT8_MAX) return is_found;
  return substitute(encodings_of_bytes(input_, hexadecimal_of(seen), hexadecimal_of(wanted))) ||
         substitute(
             encodings_of_bytes(input_, encoded(seen, size, false), encoded(wanted, size, false)));
}

bool Replacer::substitute(std::span<const Substitution> substitutions) {
  for (const auto& [seen, wanted] : substitutions) {
    for (const std::size_t at : places_of(seen)) add(at, seen.size(), wanted);
  }
  return !substitutions.empty();
}

bool Replacer::replace_real(ByteView seen_bytes, ByteView wanted_bytes) {
  const double seen = real_in(seen_bytes);
  const double wanted = real_in(wanted_bytes);
  const bool is_float = seen_bytes.size() == sizeof(float);
  // strtod and its kin read text that is no number as 0, and then nothing shows where they read.
  if (seen == 0) {
    for (const Substitution& each : encodings_of_real(to_bytes("0"), seen, wanted, is_float)) {
      tokens_.add(each.wanted);
      add(0, 0, each.wanted);
    }
  }
  if (substitute(encodings_of_real(input_, seen, wanted, is_float))) return true;
  // It may have been read as an integer.
  constexpr double limit = 0x1p63;
  if (seen != std::trunc(seen) || !(std::abs(seen) < limit && std::abs(wanted) < limit))
    return false;
  return replace_number(static_cast<std::int64_t>(seen), static_cast<std::int64_t>(wanted),
                        sizeof(std::int64_t), true);
}

bool Replacer::replace_wide(ByteView seen, ByteView wanted) {
  std::vector<Substitution> substitutions;
  for (Bytes each : {to_bytes(wanted), next_to(wanted, 1), next_to(wanted, -1)}) {
    substitutions.push_back({to_bytes(seen), each});
    std::ranges::reverse(each);
    substitutions.push_back({Bytes(seen.rbegin(), seen.rend()), each});
  }
  const std::size_t before = batch_.size();
  substitute(substitutions);
  return batch_.size() > before;
}

// The number may be the input's length, or what is left of it after a header.
void Replacer::replace_length(std::uint64_t seen, std::uint64_t wanted) {
  if (seen > input_.size() || input_.size() - seen > tuning::longest_header ||
      wanted >= max_length_)
    return;
  const std::size_t length = input_.size() - seen + wanted;
  if (length <= input_.size()) {
    if (seen == input_.size()) add(length, input_.size(), {});
    return;
  }
  // Any small count would match, and must not fill the batch with long inputs.
  if (seen != input_.size() && length - input_.size() > IJON_PAGE) return;
  Bytes filling(length + 1 - input_.size());
  for (std::uint8_t& byte : filling) byte = static_cast<std::uint8_t>(random_.next());
  add(input_.size(), 0, ByteView(filling).subspan(1));
  add(input_.size(), 0, filling);
}

// An empty operand was read at the input's end, or between two separators. The last are likeliest.
void Replacer::fill_empty_fields(ByteView word) {
  add(input_.size(), 0, word);
  for (std::size_t at = input_.size(), left = most_places; at-- > 0 && left > 0;) {
    if (is_word_byte(input_[at]) || (at > 0 && is_word_byte(input_[at - 1]))) continue;
    add(at, 0, word);
    left--;
  }
}

bool Replacer::replace_bytes(ByteView seen, ByteView wanted, bool is_string) {
  const ByteView word = is_string ? without_final_zero(wanted) : wanted;
  ByteView sought = is_string ? without_final_zero(seen) : seen;
  std::vector<std::size_t> places;
  // Its end may lie past the end of the input.
  for (; !sought.empty() && (places = places_of(sought)).empty();
       sought = sought.first(sought.size() / 2)) {
    if (sought.size() >= 4) continue;
    return substitute(
        encodings_of_bytes(input_, is_string ? without_final_zero(seen) : seen, word));
  }
  for (const std::size_t at : places) {
    if (is_string) add(at, sought.size(), word);
    add(at, wanted.size(), wanted);
    for (const std::uint8_t delimiter : delimiters_) {
      Bytes ended = to_bytes(word);
      ended.push_back(delimiter);
      add(at, ended.size(), ended);
    }
  }
  if (sought.empty()) fill_empty_fields(word);
  return !places.empty();
}

bool Replacer::replace_integers(const Comparison& comparison) {
  const std::uint64_t a = load_number(comparison.a(), std::endian::native == std::endian::big);
  const std::uint64_t b = load_number(comparison.b(), std::endian::native == std::endian::big);
  const std::size_t size = comparison.a().size();
  const bool is_case = comparison.kind() == IJON_COMPARISON_CASE;
  bool is_found = replace_number(a, b, size, !is_case);
  if (!comparison.has_constant()) is_found |= replace_number(b, a, size, true);
  if (size < 4 || is_case) return is_found;
  replace_length(a, b);
  if (!comparison.has_constant()) replace_length(b, a);
  return is_found;
}

bool Replacer::replace(ByteView input, const Comparison& comparison) {
  input_ = input;
  if (comparison.is_equal()) return false;
  if (comparison.kind() == IJON_COMPARISON_REALS || comparison.kind() == IJON_COMPARISON_WIDE) {
    const auto way = comparison.is_numeric() ? &Replacer::replace_real : &Replacer::replace_wide;
    const bool has_a = (this->*way)(comparison.a(), comparison.b());
    return (this->*way)(comparison.b(), comparison.a()) || has_a;
  }
  if (comparison.is_numeric()) return replace_integers(comparison);
  const bool is_string = comparison.kind() != IJON_COMPARISON_MEMORY;
  const bool has_a = replace_bytes(comparison.a(), comparison.b(), is_string);
  const bool has_b = replace_bytes(comparison.b(), comparison.a(), is_string);
  if (!has_b) tokens_.add(is_string ? without_final_zero(comparison.b()) : comparison.b());
  if (!has_a && has_b) tokens_.add(is_string ? without_final_zero(comparison.a()) : comparison.a());
  return has_a || has_b;
}

void learn_operands(const Comparison& comparison, Tokens& tokens) {
  if (comparison.is_equal()) return;
  if (comparison.is_numeric() && ~comparison.nearness() <= tuning::most_guessed_distance) return;
  const bool is_string =
      comparison.kind() == IJON_COMPARISON_STRINGS || comparison.kind() == IJON_COMPARISON_SEARCH;
  tokens.add(is_string ? without_final_zero(comparison.b()) : comparison.b());
  if (comparison.has_constant()) return;
  tokens.add(is_string ? without_final_zero(comparison.a()) : comparison.a());
}

}  // namespace ijon
