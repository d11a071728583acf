#include "support/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "support/limits.h"

namespace ijon {
namespace {

struct Character {
  std::string_view bytes;
  std::optional<char32_t> code;  // unset: one byte that is not UTF-8
};

// Removes the first character from `text`, which is not empty.
Character take_character(std::string_view& text) {
  constexpr std::array<char32_t, 5> least_of_length = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  Character character{text.substr(0, 1), std::nullopt};
  if (length == 0) {
    character.code = first;
  } else if (length >= 2 && length <= 4 && length <= text.size()) {
    char32_t code = first & (0x7fU >> length);
    bool continued = true;
    for (const char next : text.substr(1, length - 1)) {
      const auto byte = static_cast<unsigned char>(next);
      continued = continued && (byte & 0xc0U) == 0x80;
      code = code << 6U | (byte & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (continued && code >= least_of_length.at(length) && code <= 0x10ffff && !surrogate) {
      character = {text.substr(0, length), code};
    }
  }
  text.remove_prefix(character.bytes.size());
  return character;
}

bool is_harmless(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
  const bool invisible = (code >= 0x200b && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
                         (code >= 0x2066 && code <= 0x2069) || code == 0xfeff;
  return !control && !invisible;
}

// Errs on the wide side, so that a line never wraps.
std::size_t width_of(const Character& character) {
  const char32_t code = character.code.value_or(0);
  return (code >= 0x1100 && code <= 0x115f) || code >= 0x2600 ? 2 : 1;
}

std::string escape(std::string_view text, std::string_view spared, std::string_view forced = {}) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    const Character character = take_character(text);
    const auto is_in = [&](std::string_view set) {
      return set.find(character.bytes) != std::string_view::npos;
    };
    if (character.code && (is_harmless(*character.code) || is_in(spared)) && !is_in(forced)) {
      result += character.bytes;
      continue;
    }
    for (const char next : character.bytes) {
      const auto byte = static_cast<unsigned char>(next);
      result += {'\\', 'x', digits[byte >> 4U], digits[byte & 15U]};
    }
  }
  return result;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t index = 1; index < row.size(); ++index) {
      const std::size_t replaced = diagonal + (letter == to[index - 1] ? 0 : 1);
      diagonal = row[index];
      row[index] = std::min({replaced, row[index] + 1, row[index - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take_character(text).code) return false;
  }
  return true;
}

std::string printable(std::string_view text) { return escape(text, ""); }

std::string printable_lines(std::string_view text) { return escape(text, "\n\t"); }

std::string shell_quote(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
    return std::string{word};
  }
  if (printable(word) != word) return "$'" + escape(word, "", "'\\") + "'";
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string shell_command(std::span<const std::string> words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) quoted.push_back(shell_quote(word));
  return join(quoted, " ");
}

std::size_t columns(std::string_view text) {
  std::size_t total = 0;
  while (!text.empty()) total += width_of(take_character(text));
  return total;
}

std::string keep_start(std::string_view text, std::size_t width) {
  if (columns(text) <= width) return std::string{text};
  std::string kept;
  for (std::size_t used = 1;;) {
    const Character character = take_character(text);
    used += width_of(character);
    if (used > width) return kept + "…";
    kept += character.bytes;
  }
}

std::string keep_end(std::string_view text, std::size_t width) {
  std::size_t used = columns(text);
  if (used <= width) return std::string{text};
  while (!text.empty() && used + 1 > width) used -= width_of(take_character(text));
  return "…" + std::string{text};
}

std::string align_left(std::string_view text, std::size_t width) {
  return std::string{text}.append(width - std::min(width, columns(text)), ' ');
}

std::string align_right(std::string_view text, std::size_t width) {
  return std::string(width - std::min(width, columns(text)), ' ').append(text);
}

std::string with_decimals(double number, int decimals) {
  std::array<char, 400> text{};  // the largest double has 309 digits
  const auto result = std::to_chars(text.data(), text.data() + text.size(), number,
                                    std::chars_format::fixed, decimals);
  return {text.data(), result.ptr};
}

std::string compact_count(double count) {
  if (count < 9999.5) return with_decimals(count, 0);
  for (const char unit : std::string_view{"kMGTP"}) {
    count /= 1000;
    if (count < 999.5) return with_decimals(count, count < 99.95 ? 1 : 0) + unit;
  }
  return with_decimals(count / 1000, 0) + 'E';
}

std::string compact_duration(double seconds) {
  const auto whole = static_cast<std::uint64_t>(std::clamp(seconds, 0.0, 1e15));
  const auto part = [](std::uint64_t count, const char* unit) {
    return std::to_string(count) + unit;
  };
  if (whole < 60) return part(whole, "s");
  if (whole < 3600) return part(whole / 60, "m ") + part(whole % 60, "s");
  if (whole < 86400) return part(whole / 3600, "h ") + part(whole / 60 % 60, "m");
  return part(whole / 86400, "d ") + part(whole / 3600 % 24, "h");
}

std::string byte_size(std::size_t bytes) {
  if (bytes == 0 || bytes % limits::mebibyte != 0) return counted(bytes, "byte");
  return std::to_string(bytes / limits::mebibyte) + " MiB";
}

std::string counted(std::uint64_t count, std::string_view noun) {
  const char* const plural = noun.ends_with("sh") || noun.ends_with("ch") ? "es" : "s";
  return std::to_string(count) + " " + std::string{noun} + (count == 1 ? "" : plural);
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  word = word.substr(0, 100);
  // "memory" is nearer to "memory-limit" than its six missing letters say.
  const auto distance = [word](const std::string& candidate) {
    const std::size_t edits = 2 * edit_distance(word, candidate);
    const bool is_part = word.size() >= 3 && candidate.find(word) != std::string::npos;
    return is_part ? std::min<std::size_t>(edits, 3) : edits;
  };
  const auto best = std::min_element(
      candidates.begin(), candidates.end(),
      [&](const auto& left, const auto& right) { return distance(left) < distance(right); });
  return best == candidates.end() ? std::string{} : *best;
}

}  // namespace ijon
