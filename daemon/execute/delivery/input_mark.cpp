#include "execute/delivery/input_mark.h"

#include <algorithm>

namespace ijon {
namespace {

constexpr std::string_view mark = "@@";
constexpr std::size_t nowhere = std::string::npos;

// An argument may go on after the extension, as in `sh -c './p @@.png; true'` or `@@.png:0`.
std::string extension_at(std::string_view rest) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-";
  return std::string{rest.starts_with('.') ? rest.substr(0, rest.find_first_not_of(letters)) : ""};
}

}  // namespace

bool has_input_mark(std::span<const std::string> command) {
  return std::ranges::any_of(command.subspan(1),
                             [](const std::string& word) { return word.find(mark) != nowhere; });
}

std::string input_extension(std::span<const std::string> command) {
  std::string first;
  for (const std::string_view word : command.subspan(1)) {
    for (std::size_t at = word.find(mark); at != nowhere; at = word.find(mark, at + mark.size())) {
      const std::string extension = extension_at(word.substr(at + mark.size()));
      if (extension.empty()) return {};
      if (first.empty()) first = extension;
    }
  }
  return first;
}

std::vector<std::string> with_marks_replaced(std::vector<std::string> command,
                                             const std::string& stem) {
  for (std::string& word : std::span(command).subspan(1)) {
    for (std::size_t at = word.find(mark); at != nowhere; at = word.find(mark, at + stem.size())) {
      word.replace(at, mark.size(), stem);
    }
  }
  return command;
}

}  // namespace ijon
