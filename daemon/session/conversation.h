// What a client and a server said to each other, for people to read.
#pragma once

#include <string>
#include <vector>

#include "support/bytes.h"

namespace ijon {

struct Conversation {
  struct Speech {
    bool is_reply = false;
    Bytes bytes;
  };

  // A reply joins the one before it, unless the two are datagrams.
  void add_reply(ByteView bytes, bool is_datagram);

  std::vector<Speech> speeches;
  bool was_closed = false;  // by the server, before the client hung up
};

// Reads what the shim wrote to IJON_TRANSCRIPT.
[[nodiscard]] Conversation read_transcript(ByteView transcript, bool has_datagrams);

// Printable ASCII, with C's escapes for every other byte.
[[nodiscard]] std::string escaped(ByteView bytes);

// A line for each line of each speech. Its first starts with ">" for the client, or "<" for the
// server.
[[nodiscard]] std::string conversation_text(const Conversation& conversation);

}  // namespace ijon
