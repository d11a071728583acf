#include "session/conversation.h"

#include <algorithm>

#include "session/messages.h"

namespace ijon {

namespace {

// A transcript is a stored session. Each message is one of these, a connection's number, and bytes.
enum Event : std::uint8_t { sent, replied, closed };

}  // namespace

std::string Conversation::Speech::label() const {
  if (connection >= first_secondary) return "s" + std::to_string(connection - first_secondary + 1);
  return connection == 1 ? "" : std::to_string(connection);
}

void Conversation::add_reply(ByteView bytes, bool is_datagram, std::uint8_t connection) {
  if (is_datagram || speeches.empty() || !speeches.back().is_reply ||
      speeches.back().connection != connection) {
    speeches.push_back({true, {}, connection});
  }
  speeches.back().bytes.insert(speeches.back().bytes.end(), bytes.begin(), bytes.end());
}

Bytes transcript_of(const Conversation& conversation) {
  std::vector<Bytes> events;
  for (const auto& [is_reply, bytes, connection] : conversation.speeches) {
    Bytes& event = events.emplace_back(Bytes{is_reply ? replied : sent, connection});
    std::ranges::copy(bytes, std::back_inserter(event));
  }
  if (conversation.was_closed) events.push_back({closed, 1});
  return session_of(std::vector<ByteView>(events.begin(), events.end()));
}

Conversation read_transcript(ByteView transcript) {
  Conversation conversation;
  for (const ByteView event : messages_of(transcript)) {
    if (event.size() < 2) continue;
    if (event[0] == closed) {
      conversation.was_closed = true;
    } else {
      conversation.speeches.push_back({event[0] == replied, to_bytes(event.subspan(2)), event[1]});
    }
  }
  return conversation;
}

std::string escaped(ByteView bytes) {
  constexpr std::string_view special = "\r\n\t\\";
  constexpr std::string_view letters = "rnt\\";
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const std::uint8_t byte : bytes) {
    const std::size_t place = special.find(static_cast<char>(byte));
    if (place != std::string_view::npos) {
      text += {'\\', letters[place]};
    } else if (byte >= ' ' && byte <= '~') {
      text += static_cast<char>(byte);
    } else {
      text += {'\\', 'x', digits[byte >> 4], digits[byte & 0xfU]};
    }
  }
  return text;
}

std::string conversation_text(const Conversation& conversation) {
  std::string text;
  for (const Conversation::Speech& speech : conversation.speeches) {
    text += speech.label() + (speech.is_reply ? "< " : "> ");
    for (ByteView rest = speech.bytes; !rest.empty();) {
      const std::size_t size = std::min(as_text(rest).find('\n'), rest.size() - 1) + 1;
      text += escaped(rest.first(size)) + (size < rest.size() ? "\n  " : "");
      rest = rest.subspan(size);
    }
    text += "\n";
  }
  return text + (conversation.was_closed ? "The server closed the connection.\n" : "");
}

}  // namespace ijon
