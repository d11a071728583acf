#include "config/toml_depth.h"

#include <algorithm>
#include <string>

namespace ijon {
namespace {

// The position of the last character of the string that starts at `start`.
std::size_t end_of_string(std::string_view toml, std::size_t start) {
  const char quote = toml[start];
  std::string mark(3, quote);
  if (!toml.substr(start).starts_with(mark)) mark.resize(1);
  std::size_t at = start + mark.size();
  while (at < toml.size() && !toml.substr(at).starts_with(mark)) {
    at += quote == '"' && toml[at] == '\\' ? 2 : 1;
  }
  // A string in triple quotes may end with quotes of its own, as in """"a"""".
  return mark.size() == 1 ? at : std::min(toml.find_first_not_of(quote, at), toml.size()) - 1;
}

}  // namespace

std::optional<std::size_t> line_nested_too_deeply(std::string_view toml) {
  std::size_t dots = 0;
  std::ptrdiff_t open_brackets = 0;
  for (std::size_t at = 0; at < toml.size(); at++) {
    switch (toml[at]) {
      case '"':
      case '\'': at = end_of_string(toml, at); break;
      case '#': at = std::min(toml.find('\n', at), toml.size()) - 1; break;
      case '[':
      case '{': open_brackets++; break;
      case ']':
      case '}': open_brackets--; break;
      case '\n': dots = open_brackets > 0 ? dots : 0; break;
      case '.': dots++; break;
      default: break;
    }
    if (dots > most_dots_in_setting) return std::ranges::count(toml.substr(0, at), '\n') + 1;
  }
  return std::nullopt;
}

}  // namespace ijon
