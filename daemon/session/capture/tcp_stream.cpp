#include "session/capture/tcp_stream.h"
#include "session/tuning.h"

#include <algorithm>
#include <utility>

namespace ijon {

bool TcpStream::is_replaced_by(const Packet& packet) const {
  return packet.opens && origin_ && (is_closed_ || packet.sequence + 1 != *origin_);
}

void TcpStream::add(const Packet& packet) {
  // SYN takes up a number of its own.
  const std::uint32_t sequence = packet.sequence + (packet.opens ? 1 : 0);
  if (!origin_) origin_ = sequence;
  has_seen_opening_ |= packet.opens;
  is_closed_ |= packet.closes;
  if (packet.payload.empty()) return;
  const std::int64_t offset = static_cast<std::int32_t>(sequence - *origin_);
  // A keep-alive probe repeats the number before the next, with any byte.
  if (has_seen_opening_ && offset < 0) return;
  Bytes& known = segments_[offset];
  if (packet.payload.size() > known.size()) known = to_bytes(packet.payload);
  const std::int64_t end = offset + std::ssize(packet.payload);
  end_ = std::max(end_, end);
  if (packet.pushes) boundaries_.insert(end);
}

void TcpStream::add_reply(const Packet& packet) {
  is_closed_ |= packet.closes;
  // One that comes again would put a boundary where the client's next write has none.
  if (packet.payload.empty() ||
      std::exchange(last_reply_sequence_, packet.sequence) == packet.sequence)
    return;
  boundaries_.insert(end_);
  Bytes& reply = replies_[end_];
  if (reply.size() < tuning::kept_reply_bytes)
    reply.insert(reply.end(), packet.payload.begin(), packet.payload.end());
}

Conversation TcpStream::conversation(bool& has_gap) const {
  Conversation conversation;
  auto& speeches = conversation.speeches;
  if (segments_.empty()) return conversation;
  auto reply = replies_.begin();
  std::int64_t next = has_seen_opening_ ? 0 : segments_.begin()->first;
  for (const auto& [offset, bytes] : segments_) {
    bool is_after_gap = offset > next;
    has_gap |= is_after_gap;
    for (next = std::max(next, offset); next < offset + std::ssize(bytes); next++) {
      if (std::exchange(is_after_gap, false) || speeches.empty() || boundaries_.contains(next)) {
        for (; reply != replies_.end() && reply->first <= next; ++reply)
          conversation.add_reply(reply->second, false);
        speeches.emplace_back();
      }
      speeches.back().bytes.push_back(bytes[next - offset]);
    }
  }
  return conversation;
}

}  // namespace ijon
