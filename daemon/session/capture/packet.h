#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>

#include "session/capture/reader.h"

namespace ijon {

// A TCP segment or a UDP datagram.
struct Packet {
  struct Party {
    std::array<std::uint8_t, 16> host{};
    std::uint16_t port = 0;

    auto operator<=>(const Party&) const = default;
  };

  Party source;
  Party destination;
  bool is_udp = false;
  std::optional<std::uint64_t> interface;  // unset where the capture has several, and does not say
  std::uint16_t identification = 0;        // of IPv4
  double seconds = 0;
  ByteView payload;
  bool is_partial = false;  // the capture cut it short, or it is the first of several fragments

  // Of TCP.
  std::uint32_t sequence = 0;
  bool opens = false;   // SYN
  bool closes = false;  // FIN or RST
  bool pushes = false;  // PSH: the end of one write of the sender
};

[[nodiscard]] bool is_known_link(unsigned link);

// Unset for a frame that holds neither, over IPv4 or IPv6.
[[nodiscard]] std::optional<Packet> decode_frame(const CapturedFrame& frame);

}  // namespace ijon
