#include "shim/network/datagrams.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/net.h>
#include <string.h>

#include "shim/network/door.h"
#include "shim/supervision/system.h"

enum { LOOPBACK_INTERFACE = 1 };

static uint8_t datagram[IJON_MOST_DATAGRAM_BYTES];

/* Returns the size of the next datagram, which is then in `datagram`, or else the call's result. */
static long fetch(const struct ijon_call* call, int flags) {
  struct ijon_stand_in* stand_in = ijon_find_stand_in(call->thread, (int)call->arguments[0]);
  if (!stand_in || !stand_in->is_chosen) return IJON_PROCEED;
  if (flags & MSG_ERRQUEUE) return -EAGAIN;
  if (ijon_must_wait_at(stand_in, call->thread)) return IJON_HOLD;
  const long size = IJON_SYSTEM(recvfrom, stand_in->server_end, datagram, sizeof datagram,
                                MSG_DONTWAIT | (flags & MSG_PEEK), NULL, NULL);
  if (size >= 0) return size;
  return flags & MSG_DONTWAIT || IJON_SYSTEM(fcntl, stand_in->server_end, F_GETFL) & O_NONBLOCK
             ? -EAGAIN
             : IJON_HOLD;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static long serve_receive_from(const struct ijon_call* call) {
  const int flags = (int)call->arguments[3];
  const long size = fetch(call, flags);
  if (size < 0) return size;
  const struct ijon_address client = ijon_client_address(ijon_door()->address.family);
  const size_t given = least((size_t)size, call->arguments[2]);
  if (!ijon_poke(call->thread, call->arguments[1], datagram, given) ||
      !ijon_report_address(call->thread, &client, call->arguments[4], call->arguments[5]))
    return -EFAULT;
  return flags & MSG_TRUNC ? size : (long)given;
}

/* Returns the bytes of control data. */
static size_t report_destination(pid_t thread, const struct msghdr* message) {
  const struct ijon_address own = ijon_address_reached(&ijon_door()->address);
  const struct in_pktinfo v4 = {LOOPBACK_INTERFACE, own.v4.sin_addr, own.v4.sin_addr};
  const struct in6_pktinfo v6 = {own.v6.sin6_addr, LOOPBACK_INTERFACE};
  const bool is_v4 = own.family == AF_INET;
  const size_t size = is_v4 ? sizeof v4 : sizeof v6;
  const struct cmsghdr header = {CMSG_LEN(size), is_v4 ? IPPROTO_IP : IPPROTO_IPV6,
                                 is_v4 ? IP_PKTINFO : IPV6_PKTINFO};
  const uintptr_t to = (uintptr_t)message->msg_control;
  if (!ijon_wants_destination() || message->msg_controllen < header.cmsg_len ||
      !ijon_poke(thread, to, &header, sizeof header) ||
      !ijon_poke(thread, to + CMSG_LEN(0), is_v4 ? (const void*)&v4 : &v6, size))
    return 0;
  return least(CMSG_SPACE(size), message->msg_controllen);
}

static long receive_message(const struct ijon_call* call, int flags) {
  const pid_t thread = call->thread;
  const uintptr_t address = call->arguments[1];
  struct msghdr message;
  const long size = fetch(call, flags);
  if (size < 0) return size;
  if (!ijon_peek(thread, address, &message, sizeof message)) return -EFAULT;
  size_t given = 0;
  for (size_t index = 0; index < message.msg_iovlen && given < (size_t)size; index++) {
    struct iovec part;
    if (!ijon_peek(thread, (uintptr_t)&message.msg_iov[index], &part, sizeof part)) return -EFAULT;
    part.iov_len = least(part.iov_len, (size_t)size - given);
    if (!ijon_poke(thread, (uintptr_t)part.iov_base, datagram + given, part.iov_len))
      return -EFAULT;
    given += part.iov_len;
  }
  message.msg_controllen = report_destination(thread, &message);
  message.msg_flags = given < (size_t)size ? MSG_TRUNC : 0;
  const struct ijon_address client = ijon_client_address(ijon_door()->address.family);
  if (!ijon_poke(thread, address, &message, sizeof message) ||
      !ijon_report_address(thread, &client, (uintptr_t)message.msg_name,
                           address + offsetof(struct msghdr, msg_namelen)))
    return -EFAULT;
  return flags & MSG_TRUNC ? size : (long)given;
}

static long serve_receive_message(const struct ijon_call* call) {
  return receive_message(call, (int)call->arguments[2]);
}

/* The client sends one at a time, so one is all that there can be. */
static long serve_receive_many(const struct ijon_call* call) {
  if ((unsigned)call->arguments[2] == 0) return IJON_PROCEED;
  const long result = receive_message(call, (int)call->arguments[3]);
  if (result < 0) return result;
  const unsigned size = (unsigned)result;
  const uintptr_t to = call->arguments[1] + offsetof(struct mmsghdr, msg_len);
  return ijon_poke(call->thread, to, &size, sizeof size) ? 1 : -EFAULT;
}

const struct ijon_rule ijon_datagram_rules[] = {
    {SYS_recvfrom, serve_receive_from, .socket_call = SYS_RECVFROM},
    {SYS_recvmsg, serve_receive_message, .socket_call = SYS_RECVMSG},
    {SYS_recvmmsg, serve_receive_many, .socket_call = SYS_RECVMMSG},
#ifdef SYS_recvmmsg_time64
    {SYS_recvmmsg_time64, serve_receive_many, .condition = IJON_ALWAYS},
#endif
    {0}};
