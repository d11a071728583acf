#include "session/directive.h"

#include <charconv>
#include <sstream>

#include "session/conversation.h"
#include "session/messages.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

// One word, with C's escapes.
std::string word_for(const std::string& bytes) {
  std::string word;
  for (const char letter : escaped(as_bytes(bytes))) {
    word += letter == ' ' ? "\\x20" : std::string{letter};
  }
  return word;
}

// Empty if an escape is malformed.
std::string bytes_in(std::string_view word) {
  constexpr std::string_view letters = "rnt\\";
  constexpr std::string_view special = "\r\n\t\\";
  constexpr int hexadecimal = 16;
  std::string bytes;
  while (!word.empty()) {
    std::size_t size = 1;
    auto byte = static_cast<std::uint8_t>(word[0]);
    if (word.starts_with("\\x") && word.size() >= 4) {
      size = 4;
      if (std::from_chars(&word[2], &word[2] + 2, byte, hexadecimal).ptr != &word[2] + 2) return "";
    } else if (byte == '\\') {
      size = 2;
      if (word.size() < size || letters.find(word[1]) == std::string_view::npos) return "";
      byte = special[letters.find(word[1])];
    }
    bytes += static_cast<char>(byte);
    word.remove_prefix(size);
  }
  return bytes;
}

std::optional<Directive> read_carry(const std::vector<std::string>& words) {
  Directive carry{.kind = Directive::Kind::carry, .stale = bytes_in(words[1])};
  bool is_sound = !carry.stale.empty();
  if (words.size() == 4 && words[2] == "at") {
    carry.offset = parse_number<std::uint32_t>(words[3]);
    is_sound &= carry.offset.has_value();
  } else if (words.size() > 2) {
    const bool has_end = words.size() == 6 && words[4] == "until";
    if (words[2] != "after" || (words.size() != 4 && !has_end)) return std::nullopt;
    carry.after = bytes_in(words[3]);
    if (has_end) carry.until = bytes_in(words[5]);
    is_sound &= !carry.after.empty() && has_end != carry.until.empty();
  }
  return is_sound ? std::optional{carry} : std::nullopt;
}

}  // namespace

Bytes Directive::message() const {
  std::string text = "@ijon ";
  switch (kind) {
    case Kind::client: text += "client " + std::to_string(client); break;
    case Kind::secondary: text += "secondary"; break;
    case Kind::hang_up: text += "close"; break;
    case Kind::wait: text += "wait"; break;
    case Kind::carry: text += "carry " + word_for(stale); break;
  }
  if (offset) text += " at " + std::to_string(*offset);
  if (!after.empty()) text += " after " + word_for(after);
  if (!until.empty()) text += " until " + word_for(until);
  return to_bytes(text + "\n");
}

std::optional<Directive> read_directive(ByteView message) {
  if (!is_directive(message)) return std::nullopt;
  std::istringstream line{std::string(as_text(message))};
  std::vector<std::string> words;
  std::string word;
  for (line >> word; line >> word;) words.push_back(word);
  if (words.size() == 1 && words[0] == "close") return Directive{Directive::Kind::hang_up};
  if (words.size() == 1 && words[0] == "wait") return Directive{Directive::Kind::wait};
  if (words.size() == 1 && words[0] == "secondary") return Directive{Directive::Kind::secondary};
  if (words.size() >= 2 && words[0] == "carry") return read_carry(words);
  if (words.size() != 2 || words[0] != "client") return std::nullopt;
  const unsigned client = parse_number<unsigned>(words[1]).value_or(0);
  if (client == 0 || client > most_clients) return std::nullopt;
  return Directive{Directive::Kind::client, client};
}

void check_directives(ByteView session) {
  for (const ByteView message : messages_of(session)) {
    if (!is_directive(message) || read_directive(message)) continue;
    throw Failure{
        "cannot read the directive \"" + escaped(without_line_ending(message)) +
        "\"; write client 1 to 9, close, secondary, wait, or carry VALUE with nothing more, "
        "with at OFFSET, or with after TEXT [until TEXT]"};
  }
}

}  // namespace ijon
