#include "supervisor/peers.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/sockios.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <sys/ioctl.h>

#include <array>

#include "supervisor/kernel_network.h"
#include "supervisor/tuning.h"

namespace ijon::supervisor {
namespace {

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

int events_on(int socket) {
  pollfd watched{socket, POLLIN | POLLRDHUP, 0};
  ::poll(&watched, 1, 0);
  return watched.revents;
}

bool is_readable(int socket) { return (events_on(socket) & POLLIN) != 0; }

// A connection then ends at once with the run, and leaves its port free.
Connection as_connection(Descriptor socket, int type, const Address& address) {
  const bool is_tcp = type == SOCK_STREAM && address.is_internet();
  if (is_tcp) {
    const linger reset{1, 0};
    ::setsockopt(socket.get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    set_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1);
  }
  return {.socket = std::move(socket),
          .type = type,
          .destination = address,
          .needs_acknowledgements = is_tcp};
}

Descriptor bound_to(const Address& address, int type) {
  Descriptor socket{::socket(address.family(), type | socket_flags, 0)};
  return ::bind(socket.get(), address.get(), address.size) == 0 ? std::move(socket) : Descriptor{};
}

// A DHCP server answers to a port that the protocol fixes, whichever the request came from.
std::uint16_t fixed_client_port(const Socket& socket) {
  return socket.name == "udp:67" ? 68 : socket.name == "udp:547" ? 546 : 0;
}

}  // namespace

Peers::Peers(Network& network, Socket socket)
    : network_(network),
      socket_(std::move(socket)),
      socket_flags_(::fcntl(socket_.descriptor.get(), F_GETFL)) {
  // Of the sockets that share a port, the first then gets every client.
  sock_filter first = BPF_STMT(BPF_RET | BPF_K, 0);
  const sock_fprog choice{1, &first};
  if (option_of(socket_.descriptor.get(), SOL_SOCKET, SO_REUSEPORT) != 0) {
    ::setsockopt(socket_.descriptor.get(), SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &choice,
                 sizeof choice);
  }
  network.on_connect = [this](const Address& host, int type) { stand_in_for(host, type); };
}

bool Peers::begin_run() {
  network_.end_run();
  hosts_.clear();
  taken_.clear();
  expect_secondary(false);
  has_server_connected_ = false;
  next_port_ = tuning::first_client_port;

  const int socket = socket_.descriptor.get();
  ::fcntl(socket, F_SETFL, socket_flags_);
  socket_options_.apply_to(socket);
  Address peer = socket_.address;
  if (socket_.type == SOCK_DGRAM && ::getpeername(socket, peer.get(), &peer.size) == 0) {
    const sockaddr nobody{AF_UNSPEC};
    // This also gives up a port that the kernel chose.
    if (::connect(socket, &nobody, sizeof nobody) != 0 ||
        Address::of(socket).port() != socket_.address.port())
      return false;
  }
  if (socket_.type != SOCK_DGRAM && option_of(socket, SOL_SOCKET, SO_ACCEPTCONN) == 0)
    ::listen(socket, SOMAXCONN);
  for (int events = 0; (events = events_on(socket) & ~POLLERR) != 0;) {
    if (events != POLLIN) return false;
    if (socket_.type == SOCK_DGRAM) {
      ::recv(socket, nullptr, 0, MSG_DONTWAIT);
    } else if (!Descriptor{::accept4(socket, nullptr, nullptr, SOCK_CLOEXEC)}) {
      return false;
    }
  }
  return true;
}

void Peers::expect_secondary(bool is_expected) {
  expects_secondary_ = is_expected;
  if (!is_expected) {
    datagram_tap_ = {};
  } else if (network_.is_private() && !datagram_tap_) {
    datagram_tap_ = Descriptor{::socket(AF_INET, SOCK_RAW | socket_flags, IPPROTO_UDP)};
  }
}

Connection Peers::connect_to(const Socket& socket, std::uint16_t own_port) {
  const Address address = socket.address.reachable();
  const bool hears_broadcasts = own_port != 0 && own_port == fixed_client_port(socket);
  // For a local socket, this has the kernel choose a name.
  Address own{sa_family_t{AF_UNIX}};
  if (address.family() == AF_INET)
    own = Address::ipv4(hears_broadcasts ? INADDR_ANY : INADDR_LOOPBACK, own_port);
  if (address.family() == AF_INET6)
    own = Address::ipv6(hears_broadcasts ? in6addr_any : in6addr_loopback, own_port);
  const bool needs_name = address.is_internet() || socket.type == SOCK_DGRAM;
  Descriptor made = needs_name ? bound_to(own, socket.type)
                               : Descriptor{::socket(AF_UNIX, socket.type | socket_flags, 0)};
  // One for datagrams stays unconnected, since the reply may come from another port.
  if (!made || (socket.type != SOCK_DGRAM &&
                ::connect(made.get(), address.get(), address.size) != 0 && errno != EINPROGRESS)) {
    return own_port == 0 ? Connection{} : connect_to(socket, 0);
  }
  if (socket.type == SOCK_DGRAM) network_.admit(made.get());
  return as_connection(std::move(made), socket.type, address);
}

Connection Peers::connect() {
  if (!network_.is_private()) return connect_to(socket_, 0);
  const bool is_first = next_port_++ == tuning::first_client_port;
  const std::uint16_t fixed = fixed_client_port(socket_);
  return connect_to(socket_, is_first && fixed != 0 ? fixed : next_port_ - 1);
}

std::pair<Connection, Descriptor> Peers::connect_and_accept() {
  const int listener = socket_.descriptor.get();
  const int deferral = option_of(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT);
  if (deferral != 0) set_option(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, 0);
  Connection connection = connect();
  if (deferral != 0) set_option(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, deferral);
  const bool has_arrived = socket_.type != SOCK_DGRAM && is_readable(listener);
  return {std::move(connection),
          Descriptor{has_arrived ? ::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC) : -1}};
}

// The address cannot be bound if it is the server's own, or a client's.
void Peers::stand_in_for(const Address& host, int type) {
  has_server_connected_ = true;
  if (!expects_secondary_ || (type != SOCK_STREAM && type != SOCK_DGRAM)) return;
  Descriptor socket = bound_to(host, type);
  if (!socket || (type == SOCK_STREAM && ::listen(socket.get(), SOMAXCONN) != 0)) return;
  hosts_.push_back({std::move(socket), type, host});
}

Connection Peers::take_secondary(const Processes& processes, const std::set<ino_t>& old) {
  for (Connection& host : hosts_) {
    if (!host.socket || !is_readable(host.socket.get())) continue;
    if (host.type == SOCK_DGRAM) return {std::move(host.socket), SOCK_DGRAM};
    return as_connection(Descriptor{::accept4(host.socket.get(), nullptr, nullptr, socket_flags)},
                         host.type, host.destination);
  }
  if (Connection stray = take_stray_datagram(); stray.socket) return stray;
  for (const Process& process : processes.all()) {
    const std::vector<pid_t> threads = process.live_threads();
    if (process.is_helper || threads.empty()) continue;
    for (const Socket& socket : network_.sockets_of(threads.front())) {
      if (socket.type == SOCK_DGRAM || old.contains(socket.inode) ||
          !taken_.insert(socket.inode).second)
        continue;
      return connect_to(socket, network_.is_private() ? next_port_++ : 0);
    }
  }
  return {};
}

// One that the server has sent, without connecting, to where no socket is.
Connection Peers::take_stray_datagram() {
  Bytes packet(datagram_tap_ ? IP_MAXPACKET : 0);
  for (ssize_t size = 0; datagram_tap_ && (size = ::recv(datagram_tap_.get(), packet.data(),
                                                         packet.size(), 0)) > 0;) {
    iphdr hosts{};
    udphdr ports{};
    std::memcpy(&hosts, packet.data(), sizeof hosts);
    const std::size_t start = hosts.ihl * sizeof(std::uint32_t) + sizeof ports;
    if (static_cast<std::size_t>(size) < start) continue;
    std::memcpy(&ports, &packet[start - sizeof ports], sizeof ports);
    Descriptor socket = bound_to(Address::ipv4(ntohl(hosts.daddr), ntohs(ports.dest)), SOCK_DGRAM);
    if (!socket) continue;
    return {std::move(socket), SOCK_DGRAM, Address::ipv4(ntohl(hosts.saddr), ntohs(ports.source)),
            Bytes(packet.begin() + start, packet.begin() + size)};
  }
  return {};
}

bool Peers::is_waiting(const Connection* connection) const {
  if (is_readable(socket_.descriptor.get())) return true;
  if (connection == nullptr || connection->type == SOCK_DGRAM) return false;
  if (connection->destination.is_internet())
    return has_peer_left_bytes_unread(connection->socket.get());
  int bytes = 0;
  return ::ioctl(connection->socket.get(), SIOCOUTQ, &bytes) == 0 && bytes > 0;
}

}  // namespace ijon::supervisor
