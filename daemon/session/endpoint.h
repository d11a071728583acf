#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ijon {

// Where a server listens: the value of --socket. It names no host, so it is always on this one.
struct Endpoint {
  enum class Kind : std::uint8_t { tcp, udp, local };

  // Throws `UsageError` with what the text should be.
  explicit Endpoint(std::string_view text);

  // The one spelling that the supervisor knows it by.
  [[nodiscard]] std::string text() const;

  Kind kind = Kind::tcp;
  std::uint16_t port = 0;
  std::string path;  // of a local socket; one that starts with `@` is an abstract name
};

}  // namespace ijon
