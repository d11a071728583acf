#include "shim/supervision/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/net.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "shim/base/segment.h"
#include "shim/supervision/filter.h"
#include "shim/supervision/system.h"

enum { MOST_HELD = 1024 };

static const struct ijon_rule* const* rule_lists;
static int arrivals = -1;

static struct held_call {
  struct ijon_call call;
  ijon_handler* handler;
} held[MOST_HELD];
static size_t held_count;

/* Carries the filter's descriptor, or else the reason why there is none, out of the child. */
static int hand_over(long direction, int socket, int descriptor) {
  int error = descriptor < 0 ? errno : 0;
  struct iovec payload = {&error, sizeof error};
  union {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof descriptor)];
  } rights = {.header = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS}};
  memcpy(CMSG_DATA(&rights.header), &descriptor, sizeof descriptor);
  struct msghdr message = {.msg_iov = &payload, .msg_iovlen = 1, .msg_control = &rights};
  if (direction == SYS_recvmsg || descriptor >= 0) message.msg_controllen = sizeof rights;
  syscall(direction, socket, &message, 0L, (long)IJON_OWN_CALL);
  memcpy(&descriptor, CMSG_DATA(&rights.header), sizeof descriptor);
  errno = error;
  return descriptor;
}

pid_t ijon_fork_supervised(const struct ijon_rule* const* lists) {
  int ends[2];
  if (IJON_SYSTEM(socketpair, AF_UNIX, SOCK_STREAM, 0, ends) != 0) ijon_give_up(IJON_TROUBLE_FORK);
  const pid_t child = fork();
  if (child < 0) ijon_give_up(IJON_TROUBLE_FORK);
  close(ends[child == 0 ? 0 : 1]);
  if (child == 0) {
    const int filter = ijon_install_filter(lists);
    hand_over(SYS_sendmsg, ends[1], filter);
    if (filter < 0) _exit(1);
    /* The zeros clear the register that holds the mark, lest a later call of the server have it. */
    IJON_SYSTEM(close, filter, 0L, 0L, 0L);
    close(ends[1]);
    return 0;
  }
  rule_lists = lists;
  arrivals = hand_over(SYS_recvmsg, ends[0], -1);
  if (arrivals < 0) {
    ijon_reject_server(
        "cannot be supervised, since this system refuses a seccomp filter with a listener (%s); "
        "--socket needs Linux 5.9 or later, on x86 or AArch64",
        strerrordesc_np(errno));
  }
  close(ends[0]);
  return child;
}

int ijon_call_descriptor(void) { return arrivals; }

bool ijon_answer_call(uint64_t id, long result) {
  struct seccomp_notif_resp answer = {.id = id};
  if (result == IJON_PROCEED)
    answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  else if (result < 0)
    answer.error = (int32_t)result;
  else
    answer.val = result;
  return IJON_SYSTEM(ioctl, arrivals, SECCOMP_IOCTL_NOTIF_SEND, &answer) == 0;
}

/* A call is withdrawn when its thread gets a signal, or ends. */
static bool is_being_made(const struct ijon_call* call) {
  return IJON_SYSTEM(ioctl, arrivals, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0;
}

static void hold(const struct ijon_call* call, ijon_handler* handler) {
  size_t kept = 0;
  for (size_t index = 0; index < held_count; index++)
    if (is_being_made(&held[index].call)) held[kept++] = held[index];
  held_count = kept;
  if (held_count < MOST_HELD) held[held_count++] = (struct held_call){*call, handler};
}

/* For a socket call on i386, also fetches the arguments, which are in memory. */
static ijon_handler* find_handler(long number, struct ijon_call* call) {
  int socket_call = -1;
#ifdef SYS_socketcall
  static const uint8_t argument_counts[] = {0, 3, 3, 3, 2, 3, 3, 3, 4, 4, 4,
                                            6, 6, 2, 5, 5, 3, 3, 4, 5, 4};
  if (number == SYS_socketcall && call->arguments[0] < IJON_COUNT(argument_counts)) {
    const uintptr_t address = call->arguments[1];
    socket_call = call->arguments[0] ? (int)call->arguments[0] : -1;
    const size_t size = argument_counts[call->arguments[0]] * sizeof *call->arguments;
    memset(call->arguments, 0, sizeof call->arguments);
    ijon_peek(call->thread, address, call->arguments, size);
    if (socket_call == SYS_ACCEPT) socket_call = SYS_ACCEPT4;
    if (socket_call == SYS_RECV) socket_call = SYS_RECVFROM;
  }
#else
  (void)call;
#endif
  for (const struct ijon_rule* const* list = rule_lists; *list; list++)
    for (const struct ijon_rule* rule = *list; rule->number; rule++)
      if (rule->number == number || rule->socket_call == socket_call) return rule->handler;
  return NULL;
}

bool ijon_serve_call(void) {
  struct seccomp_notif notice = {0};
  if (IJON_SYSTEM(ioctl, arrivals, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) return false;
  struct ijon_call call = {.id = notice.id, .thread = (pid_t)notice.pid};
  for (size_t index = 0; index < IJON_CALL_ARGUMENTS; index++)
    call.arguments[index] = (uintptr_t)notice.data.args[index];
  ijon_handler* handler = find_handler(notice.data.nr, &call);
  const long result = handler ? handler(&call) : IJON_PROCEED;
  if (result == IJON_HOLD) hold(&call, handler);
  return result != IJON_HOLD && result != IJON_TAKEN && ijon_answer_call(call.id, result);
}

/* With no `handler`, each call's own decides on the result. */
bool ijon_release_held_calls(ijon_handler* handler, long result) {
  bool has_answered = false;
  size_t kept = 0;
  for (size_t index = 0; index < held_count; index++) {
    const struct held_call* entry = &held[index];
    long answer = IJON_HOLD;
    if (!handler || entry->handler == handler) {
      if (!is_being_made(&entry->call)) continue;
      answer = handler ? result : entry->handler(&entry->call);
    }
    if (answer == IJON_HOLD)
      held[kept++] = *entry;
    else
      has_answered |= ijon_answer_call(entry->call.id, answer);
  }
  held_count = kept;
  return has_answered;
}

void ijon_retry_held_calls(void) { ijon_release_held_calls(NULL, 0); }

int ijon_give_descriptor(const struct ijon_call* call, int descriptor, int number, int flags) {
  const struct seccomp_notif_addfd gift = {.id = call->id,
                                           .flags = number < 0 ? 0 : SECCOMP_ADDFD_FLAG_SETFD,
                                           .srcfd = (uint32_t)descriptor,
                                           .newfd = number < 0 ? 0 : (uint32_t)number,
                                           .newfd_flags = (uint32_t)flags & O_CLOEXEC};
  IJON_SYSTEM(fcntl, descriptor, F_SETFL, (long)(flags & O_NONBLOCK));
  const int given = (int)IJON_SYSTEM(ioctl, arrivals, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
  return given < 0 ? -errno : given;
}
