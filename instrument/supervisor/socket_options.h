#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <vector>

namespace ijon::supervisor {

// Those options of a socket that change what a server sees on it, as they were at one moment.
class SocketOptions {
 public:
  SocketOptions() = default;
  explicit SocketOptions(int socket);

  // Sets those that differ.
  void apply_to(int socket) const;

 private:
  struct Option {
    bool read_from(int socket);
    bool operator==(const Option&) const = default;

    int level;
    int name;
    std::array<std::uint8_t, sizeof(timeval)> value{};
    socklen_t size = sizeof value;
  };

  std::vector<Option> options_;
};

}  // namespace ijon::supervisor
