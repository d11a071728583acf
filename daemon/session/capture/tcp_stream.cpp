#include "session/capture/tcp_stream.h"

#include <algorithm>
#include <utility>

namespace ijon {

bool TcpStream::is_replaced_by(const Packet& packet) const {
  return packet.opens && origin_ && packet.sequence + 1 != *origin_;
}

void TcpStream::add(const Packet& packet) {
  // SYN takes up a number of its own.
  const std::uint32_t sequence = packet.sequence + (packet.opens ? 1 : 0);
  if (!origin_) origin_ = sequence;
  has_seen_opening_ |= packet.opens;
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

void TcpStream::note_reply() { boundaries_.insert(end_); }

std::vector<Bytes> TcpStream::messages(bool& has_gap) const {
  std::vector<Bytes> messages;
  if (segments_.empty()) return messages;
  std::int64_t next = has_seen_opening_ ? 0 : segments_.begin()->first;
  for (const auto& [offset, bytes] : segments_) {
    bool is_after_gap = offset > next;
    has_gap |= is_after_gap;
    for (next = std::max(next, offset); next < offset + std::ssize(bytes); next++) {
      if (std::exchange(is_after_gap, false) || messages.empty() || boundaries_.contains(next)) {
        messages.emplace_back();
      }
      messages.back().push_back(bytes[next - offset]);
    }
  }
  return messages;
}

}  // namespace ijon
