#include "shim/world/timers.h"

#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "shim/base/nanoseconds.h"

enum { MOST_TIMERS = 64, MICROSECOND = 1000, SECOND = IJON_NANOSECONDS_IN_A_SECOND };

/* Any of them may have been closed since, and its number used again. */
static int timers[MOST_TIMERS];
static int count;

void ijon_note_timer(int file) {
  for (int index = 0; index < count; index++)
    if (timers[index] == file) return;
  if (count < MOST_TIMERS) timers[count++] = file;
}

static uint64_t rest_of(uint64_t left, uint64_t passed, uint64_t least) {
  return left > passed + least ? left - passed : least;
}

static bool has_gone_off(int file) {
  struct pollfd timer = {.fd = file, .events = POLLIN};
  return syscall(SYS_ppoll, &timer, 1L, &(struct timespec){0}, NULL, 0L) > 0;
}

void ijon_hasten_timers(uint64_t nanoseconds) {
  const int saved_errno = errno;
  for (int index = 0; index < count; index++) {
    const struct ijon_timer_setting setting = ijon_read_timer(SYS_timerfd_gettime, timers[index]);
    /* Setting it would take back an expiry that has not been read. */
    if (setting.left == 0 || has_gone_off(timers[index])) continue;
    const uint64_t rest = rest_of(setting.left, nanoseconds, 1);
    ijon_set_timer(SYS_timerfd_settime, timers[index], rest, setting.interval);
    /* A server that blocks counts as idle, so this does not. */
    while (rest == 1 && !has_gone_off(timers[index])) continue;
  }
  errno = saved_errno;
}

static uint64_t hasten_alarm(uint64_t nanoseconds, uint64_t least) {
  struct itimerval alarm = {0};
  struct timeval* const left = &alarm.it_value;
  syscall(SYS_getitimer, ITIMER_REAL, &alarm);
  if (!timerisset(left)) return UINT64_MAX;
  const uint64_t rest = rest_of(
      (uint64_t)left->tv_sec * SECOND + (uint64_t)left->tv_usec * MICROSECOND, nanoseconds, least);
  *left = (struct timeval){(time_t)(rest / SECOND), (long)(rest % SECOND / MICROSECOND)};
  syscall(SYS_setitimer, ITIMER_REAL, &alarm, NULL);
  return rest;
}

/* The kernel counts a process's timers from 0. */
uint64_t ijon_hasten_signal_timers(uint64_t nanoseconds, uint64_t least) {
  uint64_t shortest = hasten_alarm(nanoseconds, least);
  for (int timer = 0; timer < MOST_TIMERS; timer++) {
    const struct ijon_timer_setting setting = ijon_read_timer(SYS_timer_gettime, timer);
    if (setting.left == 0) continue;
    const uint64_t rest = rest_of(setting.left, nanoseconds, least);
    ijon_set_timer(SYS_timer_settime, timer, rest, setting.interval);
    if (rest < shortest) shortest = rest;
  }
  return shortest;
}

uint64_t ijon_time_to_first_timer(void) {
  const int saved_errno = errno;
  uint64_t least = UINT64_MAX;
  for (int index = 0; index < count; index++) {
    const struct ijon_timer_setting setting = ijon_read_timer(SYS_timerfd_gettime, timers[index]);
    if (setting.left != 0 && setting.left < least) least = setting.left;
  }
  errno = saved_errno;
  return least;
}
