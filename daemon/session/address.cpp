#include "session/address.h"

#include <sys/un.h>

#include <bit>

namespace ijon {
namespace {

constexpr std::size_t name_offset = offsetof(sockaddr_un, sun_path);

template <class Form>
Form as(const Address& address) {
  Form form{};
  std::memcpy(&form, &address.storage, sizeof form);
  return form;
}

}  // namespace

Address Address::ipv4(std::uint32_t host, std::uint16_t port) {
  return Address{sockaddr_in{AF_INET, htons(port), {htonl(host)}}};
}

Address Address::ipv6(const in6_addr& host, std::uint16_t port) {
  return Address{sockaddr_in6{AF_INET6, htons(port), 0, host}};
}

Address Address::local(const std::string& name) {
  sockaddr_un form{AF_UNIX};
  const std::size_t size = name.copy(form.sun_path, sizeof form.sun_path);
  if (name.starts_with('@')) form.sun_path[0] = '\0';
  return Address{form, static_cast<socklen_t>(name_offset + size)};
}

Address Address::of(int socket) {
  Address address;
  address.size = sizeof address.storage;
  ::getsockname(socket, address.get(), &address.size);
  return address;
}

std::uint16_t Address::port() const {
  return is_internet() ? ntohs(as<sockaddr_in>(*this).sin_port) : 0;
}

std::string Address::local_name() const {
  if (family() != AF_UNIX || size <= name_offset) return "";
  const std::string name(reinterpret_cast<const char*>(&storage) + name_offset, size - name_offset);
  return name[0] == '\0' ? "@" + name.substr(1) : name.substr(0, name.find('\0'));
}

Address Address::reachable() const {
  if (!is_internet()) return *this;
  std::uint32_t host = ntohl(as<sockaddr_in>(*this).sin_addr.s_addr);
  if (family() == AF_INET6) {
    const in6_addr wide = as<sockaddr_in6>(*this).sin6_addr;
    if (IN6_IS_ADDR_UNSPECIFIED(&wide)) return ipv6(in6addr_loopback, port());
    if (!IN6_IS_ADDR_V4MAPPED(&wide)) return ipv6(wide, port());
    host = ntohl(wide.s6_addr32[3]);
  }
  return ipv4(host == INADDR_ANY ? INADDR_LOOPBACK : host, port());
}

int option_of(int socket, int level, int name) {
  int value = 0;
  socklen_t size = sizeof value;
  return ::getsockopt(socket, level, name, &value, &size) == 0 ? value : 0;
}

bool set_option(int socket, int level, int name, int value) {
  return ::setsockopt(socket, level, name, &value, sizeof value) == 0;
}

}  // namespace ijon
