#include "session/capture/packet.h"

#include <net/ethernet.h>
#include <netinet/in.h>

#include <algorithm>

namespace ijon {
namespace {

// Both treat what lies past the end as absent, so a short frame needs no check at each step.
std::uint32_t number_at(ByteView bytes, std::size_t offset, std::size_t size) {
  std::uint32_t number = 0;
  for (std::size_t at = offset; at < offset + size; at++) {
    number = number << 8 | (at < bytes.size() ? bytes[at] : 0);
  }
  return number;
}

ByteView after(ByteView bytes, std::size_t offset) {
  return bytes.subspan(std::min(offset, bytes.size()));
}

enum class Link : std::uint8_t { unknown, none, ethernet, loopback, linux_any, linux_any_2 };

// The numbers are those of capture files.
Link link_of(unsigned number) {
  switch (number) {
    case 1: return Link::ethernet;
    case 0:
    case 108: return Link::loopback;
    case 101:
    case 228:
    case 229: return Link::none;
    case 113: return Link::linux_any;
    case 276: return Link::linux_any_2;
    default: return Link::unknown;
  }
}

ByteView without_link_header(Link link, ByteView frame) {
  constexpr std::uint32_t outer_vlan = 0x88a8;
  constexpr std::size_t vlan_tag_bytes = 4;
  std::size_t type_offset = 0;
  std::size_t size = 0;
  switch (link) {
    case Link::unknown: return {};
    case Link::none: return frame;
    case Link::loopback: return after(frame, 4);
    case Link::ethernet: type_offset = 12, size = 14; break;
    case Link::linux_any: type_offset = 14, size = 16; break;
    case Link::linux_any_2: type_offset = 0, size = 20; break;
  }
  std::uint32_t type = number_at(frame, type_offset, 2);
  for (; type == ETHERTYPE_VLAN || type == outer_vlan; size += vlan_tag_bytes) {
    type = number_at(frame, size + 2, 2);
  }
  return type == ETHERTYPE_IP || type == ETHERTYPE_IPV6 ? after(frame, size) : ByteView{};
}

struct Transport {
  std::uint32_t protocol = IPPROTO_NONE;
  ByteView bytes;
};

// Drops the link's padding. The length is 0 where the network card was to divide the packet.
ByteView within_length(ByteView datagram, std::size_t length, Packet& packet) {
  packet.is_partial = length > datagram.size();
  return length == 0 || packet.is_partial ? datagram : datagram.first(length);
}

void read_hosts(ByteView both, Packet& packet) {
  std::ranges::copy(both.first(both.size() / 2), packet.source.host.begin());
  std::ranges::copy(both.last(both.size() / 2), packet.destination.host.begin());
}

Transport decode_ipv4(ByteView datagram, Packet& packet) {
  constexpr std::size_t least_header_bytes = 20;
  constexpr std::uint32_t more_fragments = 0x2000;
  const std::size_t header_bytes = std::size_t{4} * (datagram[0] & 0xfU);
  const std::uint32_t fragment = number_at(datagram, 6, 2);
  const bool is_later_fragment = fragment % more_fragments != 0;
  if (datagram.size() < least_header_bytes || is_later_fragment) return {};
  read_hosts(datagram.subspan(12, 8), packet);
  packet.identification = static_cast<std::uint16_t>(number_at(datagram, 4, 2));
  const ByteView whole = within_length(datagram, number_at(datagram, 2, 2), packet);
  packet.is_partial |= (fragment & more_fragments) != 0;
  return {datagram[9], after(whole, header_bytes)};
}

Transport decode_ipv6(ByteView datagram, Packet& packet) {
  constexpr std::size_t header_bytes = 40;
  if (datagram.size() < header_bytes) return {};
  read_hosts(datagram.subspan(8, 32), packet);
  Transport next{datagram[6],
                 within_length(after(datagram, header_bytes), number_at(datagram, 4, 2), packet)};
  while (!next.bytes.empty()) {
    std::size_t size = std::size_t{8} * (number_at(next.bytes, 1, 1) + 1);
    if (next.protocol == IPPROTO_FRAGMENT) {
      if (number_at(next.bytes, 2, 2) >> 3 != 0) return {};
      packet.is_partial |= (number_at(next.bytes, 3, 1) & 1U) != 0;
      size = 8;
    } else if (next.protocol != IPPROTO_HOPOPTS && next.protocol != IPPROTO_ROUTING &&
               next.protocol != IPPROTO_DSTOPTS) {
      break;
    }
    next = {next.bytes[0], after(next.bytes, size)};
  }
  return next;
}

}  // namespace

bool is_known_link(unsigned link) { return link_of(link) != Link::unknown; }

std::optional<Packet> decode_frame(const CapturedFrame& frame) {
  constexpr std::size_t udp_header_bytes = 8;
  constexpr std::size_t least_tcp_header_bytes = 20;
  constexpr std::uint8_t syn = 2;
  constexpr std::uint8_t psh = 8;

  constexpr std::uint8_t fin_or_rst = 5;
  const Link link = link_of(frame.link);
  const ByteView datagram = without_link_header(link, frame.bytes);
  const std::uint32_t version = number_at(datagram, 0, 1) >> 4;
  if (version != 4 && version != 6) return std::nullopt;
  Packet packet;
  packet.seconds = frame.seconds;
  if (link != Link::linux_any) {
    packet.interface = std::uint64_t{frame.interface} << 32 |
                       (link == Link::linux_any_2 ? number_at(frame.bytes, 4, 4) : 0);
  }
  const auto [protocol, bytes] =
      version == 4 ? decode_ipv4(datagram, packet) : decode_ipv6(datagram, packet);
  packet.source.port = static_cast<std::uint16_t>(number_at(bytes, 0, 2));
  packet.destination.port = static_cast<std::uint16_t>(number_at(bytes, 2, 2));
  if (protocol == IPPROTO_UDP && bytes.size() >= udp_header_bytes) {
    packet.is_udp = true;
    packet.payload = after(bytes, udp_header_bytes);
    return packet;
  }
  if (protocol != IPPROTO_TCP || bytes.size() < least_tcp_header_bytes) return std::nullopt;
  packet.sequence = number_at(bytes, 4, 4);
  packet.opens = (bytes[13] & syn) != 0;
  packet.closes = (bytes[13] & fin_or_rst) != 0;
  packet.pushes = (bytes[13] & psh) != 0;
  packet.payload = after(bytes, std::size_t{4} * (bytes[12] >> 4));
  return packet;
}

}  // namespace ijon
