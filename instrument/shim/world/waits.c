#include "shim/world/waits.h"

#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "protocol/server.h"
#include "protocol/session.h"
#include "shim/base/segment.h"
#include "shim/base/stand_ins.h"
#include "shim/world/clock.h"
#include "shim/world/timers.h"

enum { SIGNAL_SET_BYTES = 8, MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000 };

#define ENDLESS UINT64_MAX

int libc_poll(struct pollfd* files, nfds_t count, int timeout) __asm__("__poll");
int libc_select(int count, fd_set* in, fd_set* out, fd_set* other,
                struct timeval* timeout) __asm__("__select");

static int plain_epoll_pwait(int set, struct epoll_event* events, int most, int timeout,
                             const sigset_t* mask) {
  return (int)syscall(SYS_epoll_pwait, set, events, most, timeout, mask, (long)SIGNAL_SET_BYTES);
}

static int plain_epoll_wait(int set, struct epoll_event* events, int most, int timeout) {
  return plain_epoll_pwait(set, events, most, timeout, NULL);
}

/* The kernel writes to the timeout, and libc's function does not. */
static int plain_ppoll(struct pollfd* files, nfds_t count, const struct timespec* timeout,
                       const sigset_t* mask) {
  struct timespec left = timeout ? *timeout : (struct timespec){0};
  return (int)syscall(SYS_ppoll, files, count, timeout ? &left : NULL, mask,
                      (long)SIGNAL_SET_BYTES);
}

static uint64_t length_of(int64_t seconds, int64_t nanoseconds) {
  const bool is_endless = seconds < 0 || seconds > INT32_MAX || nanoseconds < 0;
  return is_endless ? ENDLESS : (uint64_t)seconds * SECOND + (uint64_t)nanoseconds;
}

/* Null unless this is a server with a fixed clock. */
static struct ijon_server* find_server(void) {
  const bool is_server = ijon_segment && (ijon_segment->control.traits & IJON_TRAIT_SERVER);
  return is_server && ijon_has_fixed_clock() ? (struct ijon_server*)ijon_segment->server : NULL;
}

static struct timespec begin(uint64_t length, bool* is_over) {
  const struct timespec deadline = ijon_begin_wait(length == ENDLESS ? 0 : length, is_over);
  struct ijon_server* const server = length > 0 ? find_server() : NULL;
  const uint64_t timer = server ? ijon_time_to_first_timer() : ENDLESS;
  const uint64_t first = timer < length ? timer : length;
  if (server && first < (uint64_t)UINT32_MAX * MILLISECOND) {
    server->wait = (uint32_t)((first + MILLISECOND - 1) / MILLISECOND);
    server->waiting_process = getpid();
  }
  return deadline;
}

static int end(int result, struct timespec deadline) {
  struct ijon_server* const server = find_server();
  if (!server) return result;
  server->waiting_process = 0;
  if (result == 0) ijon_reach_deadline(CLOCK_MONOTONIC, &deadline);
  return result;
}

/* Each has a parameter `timeout`, which becomes `no_time` if the wait is over before it begins. */
#define WAIT(name, name_length, fallback, parameters, arguments, length, no_time) \
  IJON_STAND_IN(name, name_length, fallback);                                     \
  static int own_##name parameters {                                              \
    bool is_over = false;                                                         \
    const struct timespec deadline = begin(length, &is_over);                     \
    if (is_over) timeout = no_time;                                               \
    return end(next_##name arguments, deadline);                                  \
  }

#define MILLISECONDS length_of(0, (int64_t)timeout* MILLISECOND)

static const struct timespec at_once;

static struct timeval* emptied(struct timeval* timeout) {
  *timeout = (struct timeval){0};
  return timeout;
}

WAIT(poll, 9, libc_poll, (struct pollfd * files, nfds_t count, int timeout),
     (files, count, timeout), MILLISECONDS, 0)
WAIT(ppoll, 10, plain_ppoll,
     (struct pollfd * files, nfds_t count, const struct timespec* timeout, const sigset_t* mask),
     (files, count, timeout, mask),
     timeout ? length_of(timeout->tv_sec, timeout->tv_nsec) : ENDLESS, &at_once)
WAIT(select, 11, libc_select,
     (int count, fd_set* in, fd_set* out, fd_set* other, struct timeval* timeout),
     (count, in, out, other, timeout),
     timeout ? length_of(timeout->tv_sec, (int64_t)timeout->tv_usec* MICROSECOND) : ENDLESS,
     emptied(timeout))
WAIT(epoll_wait, 15, plain_epoll_wait, (int set, struct epoll_event* events, int most, int timeout),
     (set, events, most, timeout), MILLISECONDS, 0)
WAIT(epoll_pwait, 16, plain_epoll_pwait,
     (int set, struct epoll_event* events, int most, int timeout, const sigset_t* mask),
     (set, events, most, timeout, mask), MILLISECONDS, 0)

void ijon_connect_waits(void) {
  IJON_CONNECT(poll);
  IJON_CONNECT(ppoll);
  IJON_CONNECT(select);
  IJON_CONNECT(epoll_wait);
  IJON_CONNECT(epoll_pwait);
}
