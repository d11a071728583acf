#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "session/capture/packet.h"
#include "session/conversation.h"

namespace ijon {

// What one client sent over one connection, put back in order. A message ends where a write of the
// client did, or where the server replied.
class TcpStream {
 public:
  // Whether this packet from the same client starts another connection.
  [[nodiscard]] bool is_replaced_by(const Packet& packet) const;

  void add(const Packet& packet);
  void add_reply(const Packet& packet);

  // Sets `has_gap` if the capture lacks some of the bytes.
  [[nodiscard]] Conversation conversation(bool& has_gap) const;

 private:
  // Offsets count from the first packet that was seen, so an earlier one has a negative offset.
  std::optional<std::uint32_t> origin_;
  bool has_seen_opening_ = false;
  std::int64_t end_ = 0;
  std::map<std::int64_t, Bytes> segments_;
  bool is_closed_ = false;
  std::set<std::int64_t> boundaries_;
  std::map<std::int64_t, Bytes> replies_;  // the start of each, by the offset before which it came
  std::optional<std::uint32_t> last_reply_sequence_;
};

}  // namespace ijon
