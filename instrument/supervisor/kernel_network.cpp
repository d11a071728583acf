#include "supervisor/kernel_network.h"

#include <fcntl.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

// These come after libc's headers, which define some of the same names.
#include <linux/capability.h>
#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>

#include <array>
#include <cstddef>
#include <string>

#include "session/address.h"
#include "support/descriptor.h"

namespace ijon::supervisor {
namespace {

bool write_text(const char* path, const std::string& text) {
  const Descriptor file{::open(path, O_WRONLY | O_CLOEXEC)};
  return ::write(file.get(), text.data(), text.size()) == std::ssize(text);
}

// Returns the start of the kernel's answer, which is zeros if it is of another type.
template <class Answer, class Request>
Answer ask_kernel(int protocol, std::uint16_t type, std::uint16_t flags, const Request& request) {
  const Descriptor socket{::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol)};
  const struct {
    nlmsghdr header;
    Request body;
  } sent{{sizeof sent, type, static_cast<std::uint16_t>(NLM_F_REQUEST | flags)}, request};
  struct {
    nlmsghdr header;
    Answer body;
  } received{};
  ::send(socket.get(), &sent, sizeof sent, 0);
  ::recv(socket.get(), &received, sizeof received, MSG_DONTWAIT);
  return received.header.nlmsg_type == type ? received.body : Answer{};
}

// So a server can bind the address that its configuration names, and we can stand in for any host.
void make_every_address_local(std::uint8_t family) {
  struct Route {
    rtmsg route;
    rtattr attribute;
    std::uint32_t interface;
  };
  const Route route{{.rtm_family = family,
                     .rtm_table = RT_TABLE_LOCAL,
                     .rtm_protocol = RTPROT_BOOT,
                     .rtm_scope = RT_SCOPE_HOST,
                     .rtm_type = RTN_LOCAL},
                    {RTA_LENGTH(sizeof route.interface), RTA_OIF},
                    ::if_nametoindex("lo")};
  ask_kernel<rtmsg>(NETLINK_ROUTE, RTM_NEWROUTE, NLM_F_CREATE, route);
}

bool raise_loopback() {
  const Descriptor socket{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  ifreq request{.ifr_ifrn = {"lo"}};
  request.ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING;
  return ::ioctl(socket.get(), SIOCSIFFLAGS, &request) == 0;
}

// The server gets the same as we keep, or it could not open our files in /proc.
bool keep_network_capabilities() {
  constexpr std::array kept{CAP_NET_BIND_SERVICE, CAP_NET_ADMIN, CAP_NET_RAW};
  std::uint32_t bits = 0;
  for (const int capability : kept) bits |= 1U << capability;
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{{{bits, bits, bits}}};
  bool has_worked = ::syscall(SYS_capset, &header, sets.data()) == 0;
  for (const int capability : kept)
    has_worked &= ::prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0) == 0;
  return has_worked;
}

// Root makes no user namespace, since its server could then change to no other user.
bool unshare_network() {
  if (::unshare(CLONE_NEWNET) == 0) return raise_loopback();
  const auto as_itself = [](unsigned id) {
    return std::to_string(id) + " " + std::to_string(id) + " 1";
  };
  const std::string user = as_itself(::geteuid());
  const std::string group = as_itself(::getegid());
  return ::geteuid() != 0 && ::unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 &&
         write_text("/proc/self/setgroups", "deny") && write_text("/proc/self/uid_map", user) &&
         write_text("/proc/self/gid_map", group) && keep_network_capabilities() && raise_loopback();
}

bool can_borrow_descriptors() {
  const Descriptor self{static_cast<int>(::syscall(SYS_pidfd_open, ::getpid(), 0))};
  return static_cast<bool>(
      Descriptor{static_cast<int>(::syscall(SYS_pidfd_getfd, self.get(), self.get(), 0))});
}

}  // namespace

bool enter_private_network() {
  // Some systems allow the namespace and then refuse its use, and there is no way back out of it.
  const pid_t attempt = ::fork();
  if (attempt == 0)
    ::_exit(unshare_network() && can_borrow_descriptors() ? EXIT_SUCCESS : EXIT_FAILURE);
  int status = EXIT_FAILURE;
  if (attempt < 0 || ::waitpid(attempt, &status, 0) != attempt || status != 0 || !unshare_network())
    return false;
  make_every_address_local(AF_INET);
  make_every_address_local(AF_INET6);
  // A container may keep these from being set, and all works without them.
  write_text("/proc/sys/net/ipv6/ip_nonlocal_bind", "1");
  write_text("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
  write_text("/proc/sys/net/ipv4/tcp_max_tw_buckets", "0");
  write_text("/proc/sys/net/ipv4/tcp_no_metrics_save", "1");
  return true;
}

bool has_peer_left_bytes_unread(int socket) {
  const Address own = Address::of(socket);
  Address peer = own;
  if (::getpeername(socket, peer.get(), &peer.size) != 0) return false;
  const auto copy_host = [](const Address& address, std::uint32_t* to) {
    const bool is_short = address.family() == AF_INET;
    const std::size_t offset =
        is_short ? offsetof(sockaddr_in, sin_addr) : offsetof(sockaddr_in6, sin6_addr);
    std::memcpy(to, reinterpret_cast<const char*>(address.get()) + offset,
                is_short ? sizeof(in_addr) : sizeof(in6_addr));
  };
  inet_diag_req_v2 request{.sdiag_family = static_cast<std::uint8_t>(own.family()),
                           .sdiag_protocol = IPPROTO_TCP,
                           .idiag_states = UINT32_MAX,
                           .id = {.idiag_sport = htons(peer.port()),
                                  .idiag_dport = htons(own.port()),
                                  .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
  copy_host(peer, request.id.idiag_src);
  copy_host(own, request.id.idiag_dst);
  return ask_kernel<inet_diag_msg>(NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, 0, request)
             .idiag_rqueue > 0;
}

}  // namespace ijon::supervisor
