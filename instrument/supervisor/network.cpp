#include "supervisor/network.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>

#include <linux/magic.h>
#include <linux/netlink.h>
#include <sys/statfs.h>
#include <algorithm>
#include <filesystem>

#include "supervisor/kernel_network.h"
#include "supervisor/proc.h"

namespace ijon::supervisor {
namespace {

namespace fs = std::filesystem;

constexpr std::uint32_t type_bits = 0xf;
constexpr std::size_t most_bound_paths = 4096;
constexpr std::string_view local_prefix = "unix:";

// A network namespace holds these. It does not hold vsock or Bluetooth, for two.
bool is_contained_family(int family) {
  return family == AF_UNIX || family == AF_INET || family == AF_INET6 || family == AF_NETLINK ||
         family == AF_PACKET;
}

// A bad address is left empty, and so to the kernel's own check.
Address address_at(pid_t thread, std::uint64_t from, std::uint64_t size) {
  Address address;
  address.size = std::min<socklen_t>(size, sizeof address.storage);
  return read_memory(thread, from, &address.storage, address.size) ? address : Address{};
}

// A path is absolute, so that two spellings of it are one name.
std::string name_of_local(pid_t thread, const std::string& name) {
  if (name.starts_with('@')) return "unix:" + name;
  std::error_code ignored;
  const fs::path path = fs::read_symlink(proc_path(thread, "cwd"), ignored) / name;
  return "unix:" + (fs::weakly_canonical(path.parent_path(), ignored) / path.filename()).string();
}

std::string name_of(pid_t thread, const Address& address, int type) {
  if (address.family() == AF_UNIX) return name_of_local(thread, address.local_name());
  return (type == SOCK_DGRAM ? "udp:" : "tcp:") + std::to_string(address.port());
}

ino_t inode_of(int descriptor) {
  struct stat facts{};
  return ::fstat(descriptor, &facts) == 0 ? facts.st_ino : 0;
}

// Whether a file there would be this server's alone, since it lies in one of ijond's overlays.
bool is_private_path(const std::string& name) {
  const fs::path folder = fs::path(name.substr(local_prefix.size())).parent_path();
  struct statfs facts{};
  return ::secure_getenv("IJON_LAYERS") != nullptr && ::statfs(folder.c_str(), &facts) == 0 &&
         facts.f_type == OVERLAYFS_SUPER_MAGIC && ::access(folder.c_str(), W_OK) == 0;
}

// A filter sees only the size of an address. All but those of IPv4, IPv6 and netlink may be paths.
std::vector<Condition> conditions_for_paths() {
  constexpr unsigned size_argument = 2;
  std::vector<Condition> conditions{{{size_argument, SCMP_CMP_GT, sizeof(sockaddr_in6)}}};
  for (std::uint32_t size = 0; size < sizeof(sockaddr_in6); size++) {
    if (size != sizeof(sockaddr_in) && size != sizeof(sockaddr_nl))
      conditions.push_back({equals(size_argument, size)});
  }
  return conditions;
}

bool is_unspecified(const Address& address) { return address.family() == AF_UNSPEC; }

}  // namespace

Network::Network(const Endpoint& endpoint, Calls& calls)
    : calls_(calls),
      is_private_(enter_private_network()),
      wanted_name_(endpoint.kind == Endpoint::Kind::local ? name_of_local(::getpid(), endpoint.path)
                                                          : endpoint.text()),
      guards_sending_(!is_private_ || endpoint.kind == Endpoint::Kind::local),
      // A process id has at most 22 bits, so this lies in 127.64.0.0/10.
      own_host_(0x7f400000 | static_cast<std::uint32_t>(::getpid())) {
  add_rules(endpoint.kind == Endpoint::Kind::local);
}

void Network::add_rules(bool is_local) {
  std::vector<Condition> sockets{{}};
  if (is_private_) {
    sockets = {{{0, SCMP_CMP_GE, AF_MAX}},
               {equals(0, AF_UNIX), has_bits(1, type_bits, SOCK_DGRAM)},
               {equals(0, AF_UNIX), has_bits(1, type_bits, SOCK_RAW)}};
    for (int family = 1; family < AF_MAX; family++) {
      if (!is_contained_family(family)) sockets.push_back({equals(0, family)});
    }
  }
  calls_.handle({"socket"}, [this](const Call& call) { return serve_socket(call); }, sockets);
  calls_.handle(
      {"bind"}, [this](const Call& call) { return serve_bind(call); },
      guards_sending_ ? std::vector<Condition>{{}} : conditions_for_paths());
  calls_.handle({"connect"}, [this](const Call& call) { return serve_connect(call); });
  const auto file_call = [this](const Call& call) { return serve_file_call(call); };
  calls_.handle({"chmod", "chown", "lchown", "chown32", "fchmodat", "fchownat"}, file_call);
  if (is_local) calls_.handle({"unlink", "unlinkat"}, file_call);
  // Its requests pass no filter.
  calls_.skip("io_uring_setup", ENOSYS);
  if (guards_sending_) {
    const auto send = [this](const Call& call) { return serve_send(call); };
    calls_.handle({"sendto"}, send, {{{5, SCMP_CMP_NE, 0}}});
    calls_.handle({"sendmsg", "sendmmsg"}, send);
  }
  if (is_private_) return;
  // Joining a multicast group would send a packet.
  const auto join = [](const Call& call) {
    const int name = call.integer(2);
    const bool is_join = call.integer(1) == IPPROTO_IP
                             ? name == IP_ADD_MEMBERSHIP || name == IP_ADD_SOURCE_MEMBERSHIP
                             : name == IPV6_JOIN_GROUP || name == IPV6_JOIN_ANYCAST;
    const bool is_of_ip = call.integer(1) == IPPROTO_IP || call.integer(1) == IPPROTO_IPV6;
    return is_of_ip && (is_join || name == MCAST_JOIN_GROUP || name == MCAST_JOIN_SOURCE_GROUP)
               ? 0
               : proceed;
  };
  calls_.handle({"setsockopt"}, join, {{equals(1, IPPROTO_IP)}, {equals(1, IPPROTO_IPV6)}});
}

long Network::serve_socket(const Call& call) {
  const int family = call.integer(0);
  const auto type = static_cast<int>(call.integer(1) & type_bits);
  const int protocol = call.integer(2);
  // A local socket for datagrams could send to any path, as to that of the system's log. One of
  // this type fails in the same way while it is not connected, and ignores a destination.
  if (family == AF_UNIX && (type == SOCK_DGRAM || type == SOCK_RAW) && !guards_sending_) {
    return make_socket(call, SOCK_SEQPACKET);
  }
  if (is_private_) return is_contained_family(family) ? proceed : -EAFNOSUPPORT;
  // libc asks the kernel about interfaces there.
  if (family == AF_NETLINK && protocol == NETLINK_ROUTE) return proceed;
  const bool is_plain = (family == AF_INET || family == AF_INET6) &&
                        (type == SOCK_STREAM || type == SOCK_DGRAM) &&
                        (protocol == 0 || protocol == IPPROTO_TCP || protocol == IPPROTO_UDP);
  return is_plain || family == AF_UNIX ? make_socket(call, type) : -EPROTONOSUPPORT;
}

long Network::make_socket(const Call& call, int type) {
  const int flags = call.integer(1) & ~type_bits;
  Descriptor socket{::socket(call.integer(0), type | flags | SOCK_CLOEXEC, call.integer(2))};
  if (!socket) return -errno;
  // `listen` binds a socket that is not bound, to every address.
  if (call.integer(0) != AF_UNIX &&
      ::setsockopt(socket.get(), SOL_SOCKET, SO_BINDTODEVICE, "lo", 2) != 0)
    return -errno;
  const int number = calls_.give(call, socket.get(), -1, call.integer(1));
  const ino_t inode = inode_of(socket.get());
  if ((type | flags) != call.integer(1)) retyped_.insert(inode);
  if (!is_private_) made_[inode] = {std::move(socket), has_started_};
  return number;
}

// One that is bound must be able to receive. So it gets its type back, but still cannot send.
void Network::restore_type(const Call& call) {
  const int number = call.integer(0);
  if (retyped_.erase(socket_inode(call.thread, number)) == 0) return;
  const int flags = flags_of(call.thread, number);
  const Descriptor socket{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | (flags & O_NONBLOCK), 0)};
  ::shutdown(socket.get(), SHUT_WR);
  calls_.give(call, socket.get(), number, flags);
}

Address Network::substitute_for(const Address& wanted, int socket) const {
  if (wanted.family() == AF_UNIX)
    return Address::local("@ijon-" + std::to_string(inode_of(socket)));
  if (option_of(socket, SOL_SOCKET, SO_DOMAIN) == AF_INET) return Address::ipv4(own_host_, 0);
  set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  in6_addr mapped{};
  mapped.s6_addr32[2] = htonl(UINT16_MAX);
  mapped.s6_addr32[3] = htonl(own_host_);
  return Address::ipv6(mapped, 0);
}

// Workers would collide on a path, and on a port of the host's network.
long Network::serve_bind(const Call& call) {
  const Address wanted = address_at(call.thread, call.arguments[1], call.arguments[2]);
  if (wanted.family() == AF_UNIX) restore_type(call);
  const std::string local_name = wanted.local_name();
  const bool is_path = !local_name.empty() && !local_name.starts_with('@');
  // Linux takes an address with no family for one of IPv4.
  const bool is_shared = wanted.is_internet() || is_unspecified(wanted) || !local_name.empty();
  if (wanted.size == 0 || !(is_private_ ? is_path : is_shared)) return proceed;
  if (is_path) {
    const std::string name = name_of_local(call.thread, local_name);
    bound_paths_.insert(name);
    if (is_private_path(name)) return proceed;
  }
  const Descriptor socket = borrow(call.thread, call.integer(0));
  if (!socket) return -ENOTSOCK;
  const ino_t inode = inode_of(socket.get());
  const Address substitute = substitute_for(wanted, socket.get());
  // A signal can restart the call after it has been carried out.
  if (asked_names_.contains(inode)) return 0;
  if (::bind(socket.get(), substitute.get(), substitute.size) != 0) return -errno;
  asked_names_[inode] = name_of(call.thread, wanted, option_of(socket.get(), SOL_SOCKET, SO_TYPE));
  return 0;
}

long Network::check_destination(const Address& address) const {
  if (address.size == 0 || address.family() == AF_NETLINK) return proceed;
  if (address.family() == AF_UNIX) {
    const bool is_abstract = address.local_name().starts_with('@');
    return (is_abstract && is_private_) || std::ranges::count(clients_, address) > 0
               ? proceed
               : -ECONNREFUSED;
  }
  return is_private_ || std::ranges::count(clients_, address.reachable()) > 0 ? proceed
                                                                              : -ENETUNREACH;
}

long Network::serve_connect(const Call& call) {
  const Address address = address_at(call.thread, call.arguments[1], call.arguments[2]);
  if (is_unspecified(address)) return proceed;
  if (is_private_ && address.is_internet() && on_connect) {
    on_connect(address.reachable(),
               option_of(borrow(call.thread, call.integer(0)).get(), SOL_SOCKET, SO_TYPE));
  }
  if (address.family() == AF_UNIX) {
    const std::string name = name_of_local(call.thread, address.local_name());
    if (bound_paths_.contains(name) && is_private_path(name)) return proceed;
  }
  return check_destination(address);
}

long Network::serve_send(const Call& call) const {
  if (call.name == "sendto")
    return check_destination(address_at(call.thread, call.arguments[4], call.arguments[5]));
  // A message starts with its address and that one's size. In a list each takes up eight words.
  constexpr std::size_t words_in_message = 8;
  const unsigned count =
      call.name == "sendmsg" ? 1 : std::min<unsigned>(call.integer(2), UIO_MAXIOV);
  long result = proceed;
  for (unsigned index = 0; index < count && result == proceed; index++) {
    const std::uint64_t message = call.arguments[1] + index * words_in_message * call.word_bytes;
    std::uint64_t name = 0;
    socklen_t size = 0;
    read_memory(call.thread, message, &name, call.word_bytes);
    read_memory(call.thread, message + call.word_bytes, &size, sizeof size);
    result = check_destination(address_at(call.thread, name, size));
  }
  return result;
}

// A socket that got another address has no file, but its server sets that file's mode and owner. It
// also removes the file first, which may be that of a real server.
long Network::serve_file_call(const Call& call) const {
  std::array<char, sizeof(sockaddr_un::sun_path) + 1> path{};
  // A path at the end of the server's memory is read as far as that goes.
  read_memory(call.thread, call.arguments[call.name.ends_with("at") ? 1 : 0], path.data(),
              path.size() - 1);
  const std::string name = name_of_local(call.thread, path.data());
  return (name == wanted_name_ || bound_paths_.contains(name)) && !is_private_path(name) ? 0
                                                                                         : proceed;
}

Descriptor Network::borrow(pid_t thread, int number) const {
  if (!is_private_) {
    const auto found = made_.find(socket_inode(thread, number));
    return Descriptor{
        found == made_.end() ? -1 : ::fcntl(found->second.descriptor.get(), F_DUPFD_CLOEXEC, 0)};
  }
  const auto open = [](pid_t id, int flags) {
    return Descriptor{static_cast<int>(::syscall(SYS_pidfd_open, id, flags))};
  };
  constexpr int of_thread = O_EXCL;  // from Linux 6.9 on
  Descriptor handle = open(thread, of_thread);
  if (!handle)
    handle =
        open(static_cast<pid_t>(number_after(read_text(proc_path(thread, "status")), "Tgid:")), 0);
  return Descriptor{static_cast<int>(::syscall(SYS_pidfd_getfd, handle.get(), number, 0))};
}

std::vector<Socket> Network::sockets_of(pid_t thread) const {
  std::vector<Socket> sockets;
  for (const int number : numbers_in(proc_path(thread, "fd"))) {
    Socket socket{.inode = socket_inode(thread, number)};
    if (socket.inode != 0) socket.descriptor = borrow(thread, number);
    if (!socket.descriptor) continue;
    socket.type = option_of(socket.descriptor.get(), SOL_SOCKET, SO_TYPE);
    socket.address = Address::of(socket.descriptor.get());
    const bool is_bound = socket.address.port() != 0 || !socket.address.local_name().empty();
    const bool takes_clients = socket.type == SOCK_DGRAM ||
                               option_of(socket.descriptor.get(), SOL_SOCKET, SO_ACCEPTCONN) != 0;
    if (!is_bound || !takes_clients) continue;
    const auto asked = asked_names_.find(socket.inode);
    socket.name =
        asked != asked_names_.end() ? asked->second : name_of(thread, socket.address, socket.type);
    if (socket.address.family() == AF_UNIX && !socket.address.local_name().starts_with('@')) {
      socket.file =
          Descriptor{::open(socket.name.substr(local_prefix.size()).c_str(), O_PATH | O_CLOEXEC)};
      socket.address = Address::local("/proc/self/fd/" + std::to_string(socket.file.get()));
    }
    sockets.push_back(std::move(socket));
  }
  return sockets;
}

void Network::admit(int socket) {
  if (guards_sending_) clients_.push_back(Address::of(socket).reachable());
}

void Network::end_run() {
  clients_.clear();
  asked_names_.clear();
  retyped_.clear();
  // Runs may bind ever new paths.
  if (bound_paths_.size() > most_bound_paths) bound_paths_.clear();
  std::erase_if(made_, [](const auto& entry) { return entry.second.is_of_run; });
}

}  // namespace ijon::supervisor
