#include "shim/world/timers.h"

#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MOST_TIMERS = 64, SECOND = 1000000000 };

/* Any of them may have been closed since, and its number used again. */
static int timers[MOST_TIMERS];
static int count;

void ijon_note_timer(int file) {
  for (int index = 0; index < count; index++)
    if (timers[index] == file) return;
  if (count < MOST_TIMERS) timers[count++] = file;
}

/* Returns 0 if it is not armed, or is no timer. */
static uint64_t read_timer(int file, struct itimerspec* setting) {
  *setting = (struct itimerspec){0};
  syscall(SYS_timerfd_gettime, file, setting);
  return (uint64_t)setting->it_value.tv_sec * SECOND + (uint64_t)setting->it_value.tv_nsec;
}

static bool has_gone_off(int file) {
  struct pollfd timer = {.fd = file, .events = POLLIN};
  return syscall(SYS_ppoll, &timer, 1L, &(struct timespec){0}, NULL, 0L) > 0;
}

void ijon_hasten_timers(uint64_t nanoseconds) {
  const int saved_errno = errno;
  for (int index = 0; index < count; index++) {
    struct itimerspec setting;
    const uint64_t left = read_timer(timers[index], &setting);
    /* Setting it would take back an expiry that has not been read. */
    if (left == 0 || has_gone_off(timers[index])) continue;
    const uint64_t rest = left > nanoseconds ? left - nanoseconds : 1;
    setting.it_value = (struct timespec){(time_t)(rest / SECOND), (long)(rest % SECOND)};
    syscall(SYS_timerfd_settime, timers[index], 0, &setting, NULL);
    /* A server that blocks counts as idle, so this does not. */
    while (rest == 1 && !has_gone_off(timers[index])) continue;
  }
  errno = saved_errno;
}

uint64_t ijon_time_to_first_timer(void) {
  const int saved_errno = errno;
  uint64_t least = UINT64_MAX;
  for (int index = 0; index < count; index++) {
    struct itimerspec setting;
    const uint64_t left = read_timer(timers[index], &setting);
    if (left != 0 && left < least) least = left;
  }
  errno = saved_errno;
  return least;
}
