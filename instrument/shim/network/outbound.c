#include "shim/network/outbound.h"

#include <errno.h>
#include <linux/net.h>
#include <linux/netlink.h>
#include <sys/uio.h>

#include "shim/network/door.h"
#include "shim/supervision/calls.h"
#include "shim/supervision/system.h"

/* Other kinds of socket have ways to send that the rules below would not see. */
static long serve_socket(const struct ijon_call* call) {
  const int family = (int)call->arguments[0];
  const int type = (int)call->arguments[1] & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
  const int protocol = (int)call->arguments[2];
  const bool is_plain = (type == SOCK_STREAM || type == SOCK_DGRAM) &&
                        (protocol == 0 || protocol == IPPROTO_TCP || protocol == IPPROTO_UDP);
  const bool is_allowed = family == AF_UNIX ||
                          (family == AF_NETLINK && protocol == NETLINK_ROUTE) ||
                          ((family == AF_INET || family == AF_INET6) && is_plain);
  return is_allowed ? IJON_PROCEED : -EPROTONOSUPPORT;
}

static long refusal_for(const struct ijon_address* address) {
  return address->family == AF_UNIX ? -ECONNREFUSED : -ENETUNREACH;
}

static bool is_udp_client(const struct ijon_address* address) {
  return ijon_door() && ijon_door()->is_udp && ijon_is_client_address(address);
}

/* A UDP server may connect a socket to its client. That socket then becomes the door too. */
static long serve_connect(const struct ijon_call* call) {
  const int number = (int)call->arguments[0];
  struct ijon_address address;
  if (!ijon_fetch_address(call->thread, call->arguments[1], (socklen_t)call->arguments[2],
                          &address))
    return -EFAULT;
  if (address.family == AF_NETLINK) return IJON_PROCEED;
  if (address.family == AF_UNSPEC) return 0;
  if (!is_udp_client(&address)) return refusal_for(&address);
  const int given = ijon_give_descriptor(call, ijon_door()->server_end, number,
                                         ijon_flags_of_descriptor(call->thread, number));
  return given < 0 ? given : 0;
}

static long check_destination(const struct ijon_call* call, uintptr_t name, socklen_t size) {
  struct ijon_address address;
  if (!name || size == 0) return IJON_PROCEED;
  if (!ijon_fetch_address(call->thread, name, size, &address)) return -EFAULT;
  if (address.family == AF_NETLINK) return IJON_PROCEED;
  if (!is_udp_client(&address)) return refusal_for(&address);
  return ijon_find_stand_in(call->thread, (int)call->arguments[0]) == ijon_door()
             ? IJON_PROCEED
             : refusal_for(&address);
}

static long serve_send_to(const struct ijon_call* call) {
  return check_destination(call, call->arguments[4], (socklen_t)call->arguments[5]);
}

static long check_message(const struct ijon_call* call, uintptr_t address) {
  struct msghdr message;
  if (!ijon_peek(call->thread, address, &message, sizeof message)) return -EFAULT;
  return check_destination(call, (uintptr_t)message.msg_name, message.msg_namelen);
}

static long serve_send_message(const struct ijon_call* call) {
  return check_message(call, call->arguments[1]);
}

static long serve_send_many(const struct ijon_call* call) {
  long result = IJON_PROCEED;
  const unsigned count = (unsigned)call->arguments[2];
  for (unsigned index = 0; index < count && index < UIO_MAXIOV && result == IJON_PROCEED; index++)
    result = check_message(call, call->arguments[1] + index * sizeof(struct mmsghdr));
  return result;
}

const struct ijon_rule ijon_outbound_rules[] = {
    {SYS_socket, serve_socket, .socket_call = SYS_SOCKET},
    {SYS_connect, serve_connect, .socket_call = SYS_CONNECT},
    /* An address of no length is none. */
    {SYS_sendto, serve_send_to, SYS_SENDTO, IJON_UNLESS_EQUAL, 5, .value = 0},
    {SYS_sendmsg, serve_send_message, SYS_SENDMSG, IJON_UNLESS_EQUAL, 3, .value = IJON_OWN_CALL},
    {SYS_sendmmsg, serve_send_many, .socket_call = SYS_SENDMMSG},
    /* Its requests pass no filter. */
    {SYS_io_uring_setup, .error = ENOSYS},
    {0}};
