#include "session/messages.h"

#include <algorithm>

#include "protocol/choices.h"
#include "protocol/session.h"
#include "session/directive.h"

namespace ijon {

std::vector<ByteView> messages_of(ByteView input) {
  std::vector<ByteView> messages;
  ijon_session session =
      ijon_open_session(input.data(), ijon_plain_size(input.data(), input.size()));
  for (ijon_message message{}; ijon_next_message(&session, &message);) {
    messages.emplace_back(message.bytes, message.size);
  }
  return messages;
}

std::size_t stored_size(ByteView message) { return IJON_LENGTH_BYTES + message.size(); }

Bytes session_of(std::span<const ByteView> messages, std::size_t max_length) {
  Bytes session;
  for (const ByteView message : messages) {
    const std::size_t room = max_length - session.size();
    if (room < stored_size(message) && room <= IJON_LENGTH_BYTES) break;
    const ByteView kept = message.first(std::min(message.size(), room - IJON_LENGTH_BYTES));
    for (std::size_t index = 0; index < IJON_LENGTH_BYTES; index++) {
      session.push_back(static_cast<std::uint8_t>(kept.size() >> 8 * index));
    }
    session.insert(session.end(), kept.begin(), kept.end());
  }
  return session;
}

ByteView line_ending_of(ByteView message) {
  const std::string_view text = as_text(message);
  return message.last(text.ends_with("\r\n") ? 2 : text.ends_with('\n') ? 1 : 0);
}

ByteView last_line_ending_of(std::span<const ByteView> messages) {
  const auto last = std::find_if_not(messages.rbegin(), messages.rend(), is_directive);
  return last == messages.rend() ? ByteView{} : line_ending_of(*last);
}

ByteView without_line_ending(ByteView message) {
  return message.first(message.size() - line_ending_of(message).size());
}

}  // namespace ijon
