#include "shim/world/timers.h"

#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TIMERS = 64, MICROSECOND = 1000, SECOND = 1000000000 };

/* Any of them may have been closed since, and its number used again. */
static int timers[MOST_TIMERS];
static int count;

void ijon_note_timer(int file) {
  for (int index = 0; index < count; index++)
    if (timers[index] == file) return;
  if (count < MOST_TIMERS) timers[count++] = file;
}

/* Returns 0 if it is not armed, or is no timer. */
static uint64_t read_timer(long call, int timer, struct itimerspec* setting) {
  *setting = (struct itimerspec){0};
  syscall(call, timer, setting);
  return (uint64_t)setting->it_value.tv_sec * SECOND + (uint64_t)setting->it_value.tv_nsec;
}

static void set_timer(long call, int timer, struct itimerspec setting, uint64_t left) {
  setting.it_value = (struct timespec){(time_t)(left / SECOND), (long)(left % SECOND)};
  syscall(call, timer, 0, &setting, NULL);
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
    struct itimerspec setting;
    const uint64_t left = read_timer(SYS_timerfd_gettime, timers[index], &setting);
    /* Setting it would take back an expiry that has not been read. */
    if (left == 0 || has_gone_off(timers[index])) continue;
    const uint64_t rest = rest_of(left, nanoseconds, 1);
    set_timer(SYS_timerfd_settime, timers[index], setting, rest);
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
    struct itimerspec setting;
    const uint64_t left = read_timer(SYS_timer_gettime, timer, &setting);
    if (left == 0) continue;
    const uint64_t rest = rest_of(left, nanoseconds, least);
    set_timer(SYS_timer_settime, timer, setting, rest);
    if (rest < shortest) shortest = rest;
  }
  return shortest;
}

uint64_t ijon_time_to_first_timer(void) {
  const int saved_errno = errno;
  uint64_t least = UINT64_MAX;
  for (int index = 0; index < count; index++) {
    struct itimerspec setting;
    const uint64_t left = read_timer(SYS_timerfd_gettime, timers[index], &setting);
    if (left != 0 && left < least) least = left;
  }
  errno = saved_errno;
  return least;
}
