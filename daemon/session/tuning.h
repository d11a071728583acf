// The numbers that steer the playing of sessions.
#pragma once

#include <chrono>
#include <cstddef>

#include "support/limits.h"

namespace ijon::tuning {

// A session's directives open no more.
constexpr std::size_t most_connections = 32;
// Of each reply: the part in which values are sought.
constexpr std::size_t kept_reply_bytes = 4096;
// A server may reply without end.
constexpr std::size_t most_recorded_bytes = 16 * limits::mebibyte;

// A shorter value would come back by chance.
constexpr std::size_t least_number_bytes = 3;
constexpr std::size_t least_word_bytes = 8;
constexpr std::size_t least_binary_bytes = 4;
// A reply is text if so many of its first bytes are.
constexpr std::size_t text_sample_bytes = 16;
// Of what the client says before a reply and after it: the part in which its values are sought.
constexpr std::size_t searched_request_bytes = 1 << 14;
// Values that hold each other could double a message with each directive.
constexpr std::size_t most_grown_message_bytes = limits::mebibyte;

// In a capture: after this silence, datagrams from the same port are another client's.
constexpr double datagram_conversation_seconds = 120;
// A datagram that is seen on a second interface comes within so many others.
constexpr std::size_t remembered_datagrams = 16;

// The rest is for `ijonctl send`.

// For a server that was started just before the command.
constexpr std::chrono::seconds wait_for_server{2};
// For the first byte of a reply. A message that gets none costs this much.
constexpr std::chrono::milliseconds wait_for_reply{200};
// For each further part of it.
constexpr std::chrono::milliseconds wait_within_reply{20};
// A server may reply without end, or never read.
constexpr std::chrono::seconds most_reply_time{2};

}  // namespace ijon::tuning
