#include "session/conversation.h"

#include <algorithm>

#include "protocol/session.h"
#include "session/messages.h"

namespace ijon {

void Conversation::add_reply(ByteView bytes, bool is_datagram) {
  if (is_datagram || speeches.empty() || !speeches.back().is_reply) speeches.push_back({true, {}});
  speeches.back().bytes.insert(speeches.back().bytes.end(), bytes.begin(), bytes.end());
}

Conversation read_transcript(ByteView transcript, bool has_datagrams) {
  Conversation conversation;
  for (const ByteView event : messages_of(transcript)) {
    if (event.empty()) continue;
    const ByteView bytes = event.subspan(1);
    if (event[0] == IJON_EVENT_SENT) conversation.speeches.push_back({false, to_bytes(bytes)});
    if (event[0] == IJON_EVENT_REPLY) conversation.add_reply(bytes, has_datagrams);
    if (event[0] == IJON_EVENT_CLOSED) conversation.was_closed = true;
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
  for (const auto& [is_reply, bytes] : conversation.speeches) {
    text += is_reply ? "< " : "> ";
    for (ByteView rest = bytes; !rest.empty();) {
      const std::size_t size = std::min(as_text(rest).find('\n'), rest.size() - 1) + 1;
      text += escaped(rest.first(size)) + (size < rest.size() ? "\n  " : "");
      rest = rest.subspan(size);
    }
    text += "\n";
  }
  return text + (conversation.was_closed ? "The server closed the connection.\n" : "");
}

}  // namespace ijon
