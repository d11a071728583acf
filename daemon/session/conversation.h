#pragma once

#include <string>
#include <vector>

#include "support/bytes.h"

namespace ijon {

// The connections of clients have their numbers. Secondary ones are counted from this on.
constexpr std::uint8_t first_secondary = 101;

// What clients and a server said to each other. The directives are among the clients' speeches.
struct Conversation {
  struct Speech {
    // Empty for the first client; else "2" for the second, or "s1" for the first secondary one.
    [[nodiscard]] std::string label() const;

    bool is_reply = false;
    Bytes bytes;
    std::uint8_t connection = 1;
  };

  // A reply joins the one before it on its connection, unless the two are datagrams.
  void add_reply(ByteView bytes, bool is_datagram, std::uint8_t connection = 1);

  std::vector<Speech> speeches;
  bool was_closed = false;  // by the server, before the client hung up
};

// The form in which the supervisor hands a conversation to ijonctl.
[[nodiscard]] Bytes transcript_of(const Conversation& conversation);
[[nodiscard]] Conversation read_transcript(ByteView transcript);

// Printable ASCII, with C's escapes for every other byte.
[[nodiscard]] std::string escaped(ByteView bytes);

// A line for each line of each speech. Its first starts with ">" for the client, or "<" for the
// server, after the connection's label.
[[nodiscard]] std::string conversation_text(const Conversation& conversation);

}  // namespace ijon
