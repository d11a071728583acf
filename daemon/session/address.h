#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace ijon {

// The address of a socket, of any family.
struct Address {
  Address() = default;
  template <class Form>
  explicit Address(const Form& form, socklen_t used = sizeof(Form)) : size(used) {
    std::memcpy(&storage, &form, sizeof form);
  }

  // `host` is in the machine's byte order.
  [[nodiscard]] static Address ipv4(std::uint32_t host, std::uint16_t port);
  [[nodiscard]] static Address ipv6(const in6_addr& host, std::uint16_t port);
  // A name that starts with `@` is an abstract one.
  [[nodiscard]] static Address local(const std::string& name);
  [[nodiscard]] static Address of(int socket);

  [[nodiscard]] int family() const { return storage.ss_family; }
  [[nodiscard]] bool is_internet() const { return family() == AF_INET || family() == AF_INET6; }
  [[nodiscard]] std::uint16_t port() const;
  // As `local` takes it. Empty for a socket with no name.
  [[nodiscard]] std::string local_name() const;
  // IPv4 in place of its form in IPv6, and loopback in place of "any".
  [[nodiscard]] Address reachable() const;

  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  [[nodiscard]] sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  bool operator==(const Address& other) const {
    return size == other.size && std::memcmp(&storage, &other.storage, size) == 0;
  }

  sockaddr_storage storage{};
  socklen_t size = 0;
};

// Options that are a number. One that the socket lacks reads as 0.
[[nodiscard]] int option_of(int socket, int level, int name);
bool set_option(int socket, int level, int name, int value);

}  // namespace ijon
