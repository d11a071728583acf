/* Times as whole nanoseconds, and the kernel's timers in those terms. */
#ifndef IJON_SHIM_BASE_NANOSECONDS_H
#define IJON_SHIM_BASE_NANOSECONDS_H

#include <stdint.h>
#include <time.h>
#include <unistd.h>

enum { IJON_NANOSECONDS_IN_A_SECOND = 1000000000 };

/* A time of over 136 years counts as that long, so that the result also fits a signed number. */
static inline uint64_t ijon_nanoseconds_of(struct timespec time) {
  const uint64_t seconds = (uint64_t)time.tv_sec < UINT32_MAX ? (uint64_t)time.tv_sec : UINT32_MAX;
  return seconds * IJON_NANOSECONDS_IN_A_SECOND + (uint64_t)time.tv_nsec;
}

static inline struct timespec ijon_timespec_of(uint64_t nanoseconds) {
  return (struct timespec){(time_t)(nanoseconds / IJON_NANOSECONDS_IN_A_SECOND),
                           (long)(nanoseconds % IJON_NANOSECONDS_IN_A_SECOND)};
}

struct ijon_timer_setting {
  uint64_t left; /* 0 if it is not armed, or is no timer */
  uint64_t interval;
};

/* In both, `call` is the system call for a timerfd or for a POSIX timer. */
static inline struct ijon_timer_setting ijon_read_timer(long call, int timer) {
  struct itimerspec setting = {0};
  syscall(call, timer, &setting);
  return (struct ijon_timer_setting){ijon_nanoseconds_of(setting.it_value),
                                     ijon_nanoseconds_of(setting.it_interval)};
}

static inline void ijon_set_timer(long call, int timer, uint64_t left, uint64_t interval) {
  const struct itimerspec setting = {ijon_timespec_of(interval), ijon_timespec_of(left)};
  syscall(call, timer, 0, &setting, NULL);
}

#endif
