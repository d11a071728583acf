#include "shim/network/stand_ins.h"

#include <errno.h>
#include <linux/net.h>
#include <stdio.h>
#include <string.h>

#include "shim/supervision/calls.h"
#include "shim/supervision/system.h"

enum {
  MOST_STAND_INS = 256,
  /* Of those, the places that are left for the sockets of runs. */
  LEAST_FOR_RUNS = 64,
  /* What the server gets when it leaves the choice of a port to the system. */
  PICKED_PORT = 49152,
  NAME_BYTES = 64
};

static struct ijon_stand_in stand_ins[MOST_STAND_INS];
static size_t count;
static size_t kept_count;
static bool is_kept;
static struct ijon_stand_in connection;
static bool wants_destination;

bool ijon_wants_destination(void) { return wants_destination; }

struct ijon_stand_in* ijon_stand_in_at(size_t index) {
  return index < count ? &stand_ins[index] : NULL;
}

void ijon_keep_stand_ins(void) {
  is_kept = true;
  kept_count = count < MOST_STAND_INS - LEAST_FOR_RUNS ? count : MOST_STAND_INS - LEAST_FOR_RUNS;
}

struct ijon_stand_in* ijon_find_stand_in(pid_t thread, int number) {
  struct stat facts;
  if (!ijon_stat_descriptor(thread, number, &facts) || !S_ISSOCK(facts.st_mode)) return NULL;
  if (facts.st_ino == connection.inode) return &connection;
  for (size_t index = 0; index < count; index++)
    if (stand_ins[index].inode == facts.st_ino) return &stand_ins[index];
  return NULL;
}

static void open_ends(struct ijon_stand_in* stand_in, int pair_type) {
  int ends[2] = {-1, -1};
  struct stat facts;
  if (stand_in->is_chosen)
    IJON_SYSTEM(socketpair, AF_UNIX, pair_type, 0, ends);
  else
    ends[0] = (int)IJON_SYSTEM(socket, AF_UNIX, SOCK_DGRAM, 0);
  if (fstat(ends[0], &facts) != 0)
    ijon_reject_server("cannot be given a socket: %s", strerrordesc_np(errno));
  stand_in->server_end = ends[0];
  stand_in->client_end = ends[1];
  stand_in->inode = facts.st_ino;
}

struct ijon_stand_in* ijon_make_connection(const struct ijon_stand_in* listener) {
  connection = (struct ijon_stand_in){.address = ijon_address_reached(&listener->address),
                                      .is_connection = true,
                                      .is_chosen = true};
  open_ends(&connection, SOCK_STREAM);
  return &connection;
}

static struct ijon_stand_in* free_place(void) {
  static size_t reused;
  if (count < MOST_STAND_INS) return &stand_ins[count++];
  if (!is_kept) ijon_reject_server("binds more than %d sockets", MOST_STAND_INS);
  return &stand_ins[kept_count + reused++ % (MOST_STAND_INS - kept_count)];
}

/* "TCP", "UDPv6", "UNIX" and so on; empty if the descriptor is no socket. */
static void read_protocol(const struct ijon_call* call, char name[NAME_BYTES]) {
  char path[NAME_BYTES];
  snprintf(path, sizeof path, "/proc/%d/fd/%d", call->thread, (int)call->arguments[0]);
  memset(name, 0, NAME_BYTES);
  IJON_SYSTEM(getxattr, path, "system.sockprotoname", name, (size_t)NAME_BYTES - 1);
}

static long replace(const struct ijon_call* call, struct ijon_address address, bool is_listening) {
  const int number = (int)call->arguments[0];
  char protocol[NAME_BYTES];
  read_protocol(call, protocol);
  if (!*protocol) return -ENOTSOCK;
  if (address.family == AF_UNSPEC)
    address = ijon_client_address(strstr(protocol, "v6") ? AF_INET6 : AF_INET);
  if (address.family != AF_UNIX && (is_listening || address.v4.sin_port == 0))
    address.v4.sin_port = htons(PICKED_PORT);
  const bool is_udp = strstr(protocol, "UDP") != NULL;
  struct ijon_stand_in* stand_in = free_place();
  *stand_in = (struct ijon_stand_in){
      .address = address,
      .is_udp = is_udp,
      .is_listening = is_listening,
      .is_chosen = !is_kept && ijon_is_chosen(call->thread, &address, is_udp)};
  /* This type keeps datagrams apart, and ignores the address to which one is sent. */
  open_ends(stand_in, SOCK_SEQPACKET);
  /* The first knock; see door.h. */
  if (stand_in->is_chosen) IJON_SYSTEM(sendto, stand_in->client_end, "", 0L, 0, NULL, 0);
  const int given = ijon_give_descriptor(call, stand_in->server_end, number,
                                         ijon_flags_of_descriptor(call->thread, number));
  if (!stand_in->is_chosen) close(stand_in->server_end);
  return given < 0 ? given : 0;
}

static struct ijon_stand_in* subject_of(const struct ijon_call* call) {
  return ijon_find_stand_in(call->thread, (int)call->arguments[0]);
}

static long serve_bind(const struct ijon_call* call) {
  struct ijon_address address;
  if (!ijon_fetch_address(call->thread, call->arguments[1], (socklen_t)call->arguments[2],
                          &address))
    return -EFAULT;
  if (address.family == AF_NETLINK) return IJON_PROCEED;
  /* Linux takes an address with no family for one of IPv4. */
  if (address.family == AF_UNSPEC) {
    address.family = AF_INET;
    address.size = sizeof address.v4;
  }
  const struct ijon_stand_in* bound = subject_of(call);
  if (!bound) return replace(call, address, false);
  /* A signal can restart the call after its socket has been replaced. */
  return bound->is_listening || bound->is_connection ? -EINVAL : 0;
}

/* On a socket that is not bound, the kernel would pick a port and open it to every host. */
static long serve_listen(const struct ijon_call* call) {
  struct ijon_stand_in* stand_in = subject_of(call);
  if (!stand_in) return replace(call, (struct ijon_address){.size = 0}, true);
  if (stand_in->is_udp || stand_in->is_connection) return -EOPNOTSUPP;
  stand_in->is_listening = true;
  return 0;
}

static long report(const struct ijon_call* call, const struct ijon_address* address) {
  return ijon_report_address(call->thread, address, call->arguments[1], call->arguments[2])
             ? 0
             : -EFAULT;
}

static long serve_own_name(const struct ijon_call* call) {
  const struct ijon_stand_in* stand_in = subject_of(call);
  return stand_in ? report(call, &stand_in->address) : IJON_PROCEED;
}

static long serve_peer_name(const struct ijon_call* call) {
  const struct ijon_stand_in* stand_in = subject_of(call);
  if (!stand_in) return IJON_PROCEED;
  if (!stand_in->is_connection) return -ENOTCONN;
  const struct ijon_address client = ijon_client_address(stand_in->address.family);
  return report(call, &client);
}

/* The pair of a chosen socket serves every run, so no run may shut it down. */
static long serve_shutdown(const struct ijon_call* call) {
  const struct ijon_stand_in* stand_in = subject_of(call);
  return stand_in && !stand_in->is_connection ? 0 : IJON_PROCEED;
}

/* The options of a protocol do nothing, on any socket. Joining a multicast group would otherwise
 * send a packet. */
static long serve_set_option(const struct ijon_call* call) {
  const int level = (int)call->arguments[1];
  const int name = (int)call->arguments[2];
  if (level == SOL_SOCKET || level == SOL_NETLINK) return IJON_PROCEED;
  if ((level == IPPROTO_IP && name == IP_PKTINFO) ||
      (level == IPPROTO_IPV6 && name == IPV6_RECVPKTINFO)) {
    wants_destination = true;
  }
  return 0;
}

static long serve_get_option(const struct ijon_call* call) {
  const struct ijon_stand_in* stand_in = subject_of(call);
  if (!stand_in) return IJON_PROCEED;
  /* A local socket would say EOPNOTSUPP, which no server expects. */
  if ((int)call->arguments[1] != SOL_SOCKET) return -ENOPROTOOPT;
  const bool is_stream = stand_in->is_listening || stand_in->is_connection;
  const bool is_local = stand_in->address.family == AF_UNIX;
  int value;
  switch ((int)call->arguments[2]) {
    case SO_DOMAIN: value = stand_in->address.family; break;
    case SO_TYPE:
      value = stand_in->is_udp || (is_local && !is_stream) ? SOCK_DGRAM : SOCK_STREAM;
      break;
    case SO_PROTOCOL: value = is_local ? 0 : stand_in->is_udp ? IPPROTO_UDP : IPPROTO_TCP; break;
    case SO_ACCEPTCONN: value = stand_in->is_listening; break;
    default: return IJON_PROCEED;
  }
  struct ijon_address answer = {.size = sizeof value};
  memcpy(answer.bytes, &value, sizeof value);
  return ijon_report_address(call->thread, &answer, call->arguments[3], call->arguments[4])
             ? 0
             : -EFAULT;
}

const struct ijon_rule ijon_stand_in_rules[] = {
    {SYS_bind, serve_bind, .socket_call = SYS_BIND},
    {SYS_listen, serve_listen, .socket_call = SYS_LISTEN},
    {SYS_getsockname, serve_own_name, .socket_call = SYS_GETSOCKNAME},
    {SYS_getpeername, serve_peer_name, .socket_call = SYS_GETPEERNAME},
    {SYS_shutdown, serve_shutdown, .socket_call = SYS_SHUTDOWN},
    {SYS_getsockopt, serve_get_option, .socket_call = SYS_GETSOCKOPT},
    {SYS_setsockopt, serve_set_option, SYS_SETSOCKOPT, IJON_UNLESS_EQUAL, 1, .value = SOL_SOCKET},
    {0}};
