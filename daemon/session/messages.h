// A session is one client's conversation with a server, and is the input of a target under
// --socket. protocol/session.h has its stored form, and says how any other file is read as one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/bytes.h"

namespace ijon {

// The views lie in `input`. Its choices are in no message.
[[nodiscard]] std::vector<ByteView> messages_of(ByteView input);

// What a message takes up in a stored session.
[[nodiscard]] std::size_t stored_size(ByteView message);

// The stored form. Whatever does not fit into `max_length` bytes is left off its end.
[[nodiscard]] Bytes session_of(std::span<const ByteView> messages,
                               std::size_t max_length = SIZE_MAX);

// The "\r\n" or "\n" at the end of a message, if it has one.
[[nodiscard]] ByteView line_ending_of(ByteView message);
[[nodiscard]] ByteView without_line_ending(ByteView message);
// That of the last message that is no directive.
[[nodiscard]] ByteView last_line_ending_of(std::span<const ByteView> messages);

}  // namespace ijon
