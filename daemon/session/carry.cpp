#include "session/carry.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "protocol/session.h"
#include "session/messages.h"
#include "session/tuning.h"

namespace ijon {
namespace {

using ReplyText = std::string_view;
constexpr std::size_t none = ReplyText::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_alphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }
// The letters of base64, and of a UUID.
bool is_in_token(char letter) {
  return is_alphanumeric(letter) || ReplyText{"+/_-."}.find(letter) != none;
}

bool is_text(ReplyText bytes) {
  return std::ranges::all_of(as_bytes(bytes), [](auto byte) { return ijon_is_text_byte(byte); });
}

std::vector<ReplyText> runs_of(ReplyText text, bool (*belongs)(char)) {
  std::vector<ReplyText> runs;
  for (std::size_t start = 0, end = 0; start < text.size(); start = ++end) {
    while (end < text.size() && belongs(text[end])) end++;
    if (end > start) runs.push_back(text.substr(start, end - start));
  }
  return runs;
}

std::size_t find_value(ReplyText message, ReplyText value, std::size_t from = 0) {
  const bool is_word = is_text(value);
  for (std::size_t at = from; (at = message.find(value, at)) != none; at++) {
    const std::size_t end = at + value.size();
    const bool is_inside = (at > 0 && is_alphanumeric(message[at - 1])) ||
                           (end < message.size() && is_alphanumeric(message[end]));
    if (!is_word || !is_inside || !is_text(message)) return at;
  }
  return none;
}

// Finds the values of one reply: what the client has not said before it, and says after it.
class ValueFinder {
 public:
  ValueFinder(ReplyText reply, ReplyText before, ReplyText after)
      : reply_(reply), before_(before), after_(after) {
    if (!is_text(reply.substr(0, tuning::text_sample_bytes))) {
      add_binary_values();
      return;
    }
    for (const auto belongs : {is_in_token, is_alphanumeric}) {
      for (const ReplyText word : runs_of(reply, belongs)) {
        const std::size_t least = std::ranges::any_of(word, is_digit) ? tuning::least_number_bytes
                                                                      : tuning::least_word_bytes;
        if (word.size() >= least && is_sent_back(word)) add(word, true);
      }
    }
  }

  std::vector<Directive> found;

 private:
  [[nodiscard]] bool is_sent_back(ReplyText value) const {
    return before_.find(value) == none && after_.find(value) != none;
  }

  void add_binary_values() {
    constexpr std::size_t least = tuning::least_binary_bytes;
    for (std::size_t at = 0; at + least <= reply_.size(); at++) {
      const ReplyText start = reply_.substr(at, least);
      if (std::set(start.begin(), start.end()).size() < least - 1 || !is_sent_back(start)) continue;
      std::size_t size = least;
      while (at + size < reply_.size() && is_sent_back(reply_.substr(at, size + 1))) size++;
      add(reply_.substr(at, size), false);
      at += size - 1;
    }
  }

  // A word is known by the word before it, since its length and its offset may vary.
  void add(ReplyText value, bool is_word) {
    const auto has_it = [&](const Directive& other) { return other.stale.find(value) != none; };
    if (std::ranges::any_of(found, has_it)) return;
    const auto offset = static_cast<std::size_t>(value.data() - reply_.data());
    std::size_t start = offset;
    while (start > 0 && !std::isalpha(static_cast<unsigned char>(reply_[start - 1])) &&
           !is_digit(reply_[start - 1])) {
      start--;
    }
    while (start > 0 && is_alphanumeric(reply_[start - 1])) start--;
    const ReplyText next = reply_.substr(offset + value.size(), 1);
    Directive carry{.kind = Directive::Kind::carry,
                    .stale = std::string(value),
                    .after = std::string(reply_.substr(start, offset - start)),
                    .until = std::string(next <= " " ? "" : next)};
    if (!is_word || start == offset || value_in(reply_, carry) != value) {
      carry = {.kind = carry.kind, .stale = carry.stale, .offset = offset};
    }
    found.push_back(std::move(carry));
  }

  ReplyText reply_;
  ReplyText before_;
  ReplyText after_;
};

}  // namespace

std::string_view value_in(std::string_view reply, const Directive& carry) {
  if (carry.offset) {
    const bool fits = *carry.offset + carry.stale.size() <= reply.size();
    return fits ? reply.substr(*carry.offset, carry.stale.size()) : "";
  }
  if (!carry.after.empty()) {
    const std::size_t at = reply.find(carry.after);
    const ReplyText rest = at == none ? "" : reply.substr(at + carry.after.size());
    return rest.substr(
        0, carry.until.empty() ? rest.find_first_of(" \t\r\n") : rest.find(carry.until));
  }
  ReplyText longest;
  for (const ReplyText word : runs_of(reply, is_alphanumeric)) {
    // The first word is a status code, or the name of a protocol.
    if (word.data() == reply.data() || std::ranges::none_of(word, is_digit)) continue;
    if (word.size() >= longest.size()) longest = word;
  }
  return longest;
}

void replace_value(std::string& message, std::string_view stale, std::string_view fresh) {
  for (std::size_t at = 0; message.size() < tuning::most_grown_message_bytes &&
                           (at = find_value(message, stale, at)) != none;
       at += fresh.size()) {
    message.replace(at, stale.size(), fresh);
  }
}

Bytes session_with_carried_values(const Conversation& conversation) {
  std::string said;
  for (const auto& speech : conversation.speeches) {
    if (!speech.is_reply) said += as_text(speech.bytes);
  }
  std::vector<Bytes> messages;
  std::set<std::string> carried;
  std::string reply;
  std::size_t done = 0;
  for (const auto& speech : conversation.speeches) {
    if (speech.is_reply) {
      reply += as_text(speech.bytes);
      continue;
    }
    const std::size_t start = done - std::min(done, tuning::searched_request_bytes);
    const ValueFinder finder(ReplyText{reply}.substr(0, tuning::kept_reply_bytes),
                             ReplyText{said}.substr(start, done - start),
                             ReplyText{said}.substr(done, tuning::searched_request_bytes));
    for (const Directive& carry : finder.found) {
      if (carried.insert(carry.stale).second) messages.push_back(carry.message());
    }
    reply.clear();
    done += speech.bytes.size();
    // The conversation has the values that were sent, which an earlier directive does not name.
    const std::optional<Directive> directive = read_directive(speech.bytes);
    if (!directive || directive->kind != Directive::Kind::carry) messages.push_back(speech.bytes);
  }
  return session_of(std::vector<ByteView>(messages.begin(), messages.end()));
}

}  // namespace ijon
