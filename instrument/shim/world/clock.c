#include "shim/world/clock.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "protocol/session.h"
#include "shim/base/segment.h"
#include "shim/base/stand_ins.h"
#include "shim/faults/msan.h"
#include "shim/world/choices.h"
#include "shim/world/timers.h"
#include "shim/world/world.h"

enum {
  MICROSECOND = 1000,
  MILLISECOND = 1000 * MICROSECOND,
  SECOND = 1000 * MILLISECOND,
  FIRST_MONOTONIC_SECOND = 1,
  /* A reading takes a microsecond. That doubles after each so many of them in a run, up to about a
   * second, so that a loop which waits for the clock soon ends. */
  READINGS_FOR_EACH_DOUBLING = 32768,
  MOST_DOUBLINGS = 20,
  /* A shorter gap between two readings is not looked into. */
  LEAST_WAIT = MILLISECOND / 2,
  /* On a busy machine any call may wait for the disk or for a lock. So in a call that is not known
   * to wait, a few short waits of a run are taken for that, and move no clock. */
  MOST_CHANCE_WAITS = 3,
  LONGEST_CHANCE_WAIT = 200 * MILLISECOND
};

/* From LLVM 17 on, the first is the function and the second only jumps to it. */
IJON_OPTIONAL __typeof__(clock_gettime) ___interceptor_clock_gettime, __interceptor_clock_gettime;
enum { INTERCEPTOR_BYTES = 2048 };

static bool has_own_clocks;

/* The real monotonic time from which they have kept the real pace, or 0 while they are fixed. */
static _Alignas(8) uint64_t paced_since;

/* All in nanoseconds. The time of day has been set back by `rewound`. */
static uint64_t elapsed, elapsed_at_start, rewound;
static uint64_t slept_ahead; /* what is left of a server's sleep, which moves them as it begins */
static uint64_t computed;    /* the part of `elapsed` that was no sleep or wait */

static struct {
  uint64_t readings;
  uint64_t slept;
  uint64_t last_real_time;
  uint32_t chance_waits;
  bool has_asked_to_wait; /* since the last reading */
  long waits; /* how often the process had given up the processor, when that was last asked */
} run;

static int plain_clock_gettime(clockid_t clock, struct timespec* time) {
  return clock_gettime(clock, time);
}
static int plain_gettimeofday(struct timeval* time, void* zone) {
  return (int)syscall(SYS_gettimeofday, time, zone);
}
static time_t plain_time(time_t* to);
static clock_t plain_clock(void);
static int plain_timespec_get(struct timespec* time, int base);
static int plain_clock_nanosleep(clockid_t clock, int flags, const struct timespec* time,
                                 struct timespec* left) {
  return syscall(SYS_clock_nanosleep, clock, flags, time, left) == 0 ? 0 : errno;
}
int libc_nanosleep(const struct timespec* time, struct timespec* left) __asm__("__nanosleep");
static int plain_usleep(useconds_t time) {
  return libc_nanosleep(&(struct timespec){time / (SECOND / MICROSECOND),
                                           time % (SECOND / MICROSECOND) * MICROSECOND},
                        NULL);
}
static unsigned plain_sleep(unsigned seconds) {
  struct timespec time = {(time_t)seconds, 0};
  return libc_nanosleep(&time, &time) == 0 ? 0 : (unsigned)time.tv_sec;
}

IJON_STAND_IN(clock_gettime, 18, plain_clock_gettime);
IJON_STAND_IN(gettimeofday, 17, plain_gettimeofday);
IJON_STAND_IN(time, 9, plain_time);
IJON_STAND_IN(clock, 10, plain_clock);
IJON_STAND_IN(timespec_get, 17, plain_timespec_get);
IJON_STAND_IN(clock_nanosleep, 20, plain_clock_nanosleep);
IJON_STAND_IN(nanosleep, 14, libc_nanosleep);
IJON_STAND_IN(usleep, 11, plain_usleep);
IJON_STAND_IN(sleep, 10, plain_sleep);

bool ijon_has_own_clocks(void) { return has_own_clocks; }

void ijon_keep_clock(void) { elapsed_at_start = elapsed - rewound; }

static uint64_t nanoseconds_of(const struct timespec* time) {
  const uint64_t century = (uint64_t)100 * 365 * 24 * 60 * 60;
  return ((uint64_t)time->tv_sec < century ? (uint64_t)time->tv_sec : century) * SECOND +
         (uint64_t)time->tv_nsec;
}

static struct timespec timespec_of(uint64_t time) {
  return (struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)};
}

static uint64_t real_time_on(clockid_t clock) {
  struct timespec now = {0};
  next_clock_gettime(clock, &now);
  return nanoseconds_of(&now);
}

static bool is_server(void) {
  return ijon_segment && (ijon_segment->control.traits & IJON_TRAIT_SERVER);
}

/* Threads wait for each other in real time, so the first one ends the fixed clock. */
bool ijon_has_fixed_clock(void) {
  ijon_is_world_used = true;
  if (!has_own_clocks || __atomic_load_n(&paced_since, __ATOMIC_RELAXED)) return false;
  if (__libc_single_threaded) return true;
  if (ijon_segment) ijon_segment->faults.has_had_threads = 1;
  uint64_t unset = 0;
  const uint64_t since =
      run.readings > 0 && !is_server() ? run.last_real_time : real_time_on(CLOCK_MONOTONIC);
  __atomic_compare_exchange_n(&paced_since, &unset, since, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  return false;
}

__attribute__((destructor)) static void note_threads(void) {
  if (!__libc_single_threaded) ijon_has_fixed_clock();
}

/* Once one process has had threads, the later ones get the real clocks, since their times would not
 * repeat anyway. That is decided only where a process or a run starts, so no run sees a jump. A
 * server keeps ours, since its client can let time pass. */
static bool has_had_threads(void) {
  return ijon_segment && ijon_segment->faults.has_had_threads && !is_server();
}

void ijon_rewind_clock(void) {
  if (!ijon_has_fixed_clock()) return;
  has_own_clocks = !has_had_threads();
  rewound = elapsed - elapsed_at_start;
  run.readings = run.slept = run.chance_waits = 0;
}

/* Returns the real time since the last call if the process has waited meanwhile. If it has only
 * computed, or been kept from the processor, the time is 0. */
static uint64_t take_real_wait(void) {
  if (is_server()) return 0;
  struct rusage usage = {0};
  const uint64_t gap = real_time_on(CLOCK_MONOTONIC) - run.last_real_time;
  run.last_real_time += gap;
  const bool is_meant = run.has_asked_to_wait || gap > LONGEST_CHANCE_WAIT;
  run.has_asked_to_wait = false;
  if (run.readings > 0 && gap < LEAST_WAIT) return 0;
  getrusage(RUSAGE_SELF, &usage);
  const bool has_waited = run.readings > 0 && usage.ru_nvcsw > run.waits;
  run.waits = usage.ru_nvcsw;
  return has_waited && (is_meant || ++run.chance_waits > MOST_CHANCE_WAITS) ? gap : 0;
}

static bool is_time_of_day(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

static uint64_t time_on(clockid_t clock) {
  if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
    return computed + (ijon_has_fixed_clock() ? 0 : real_time_on(clock));
  const uint64_t fixed = is_time_of_day(clock)
                             ? (uint64_t)IJON_FIRST_SECOND * SECOND + elapsed - rewound
                             : (uint64_t)FIRST_MONOTONIC_SECOND * SECOND + elapsed;
  if (ijon_has_fixed_clock()) return fixed;
  return fixed + real_time_on(CLOCK_MONOTONIC) - __atomic_load_n(&paced_since, __ATOMIC_RELAXED);
}

static bool is_own(clockid_t clock) { return has_own_clocks && (unsigned)clock <= CLOCK_TAI; }

struct timespec ijon_time_of_day(void) { return timespec_of(time_on(CLOCK_REALTIME)); }

void ijon_pass_time(uint64_t nanoseconds) {
  if (nanoseconds == 0) return;
  elapsed += nanoseconds;
  ijon_hasten_timers(nanoseconds);
}

void ijon_pass_time_asleep(uint64_t nanoseconds) {
  const uint64_t counted = nanoseconds < slept_ahead ? nanoseconds : slept_ahead;
  slept_ahead -= counted;
  elapsed -= counted;
  ijon_pass_time(nanoseconds);
}

static void pass_chosen_time(void) {
  if (ijon_shim_varied >> IJON_VARY_CLOCK & 1)
    ijon_pass_time((uint64_t)ijon_choose_time_step() * SECOND);
}

/* A wait with a timeout counts as a reading of the clock. */
struct timespec ijon_begin_wait(uint64_t nanoseconds, bool* is_over) {
  run.has_asked_to_wait = true;
  if (nanoseconds == 0 || !ijon_has_fixed_clock()) return timespec_of(0);
  const uint64_t deadline = time_on(CLOCK_MONOTONIC) + nanoseconds;
  pass_chosen_time();
  *is_over = time_on(CLOCK_MONOTONIC) >= deadline;
  return timespec_of(deadline);
}

static void move_for_reading(void) {
  elapsed += take_real_wait();
  const uint64_t doublings = run.readings++ / READINGS_FOR_EACH_DOUBLING;
  const uint64_t time = (uint64_t)MICROSECOND
                        << (doublings < MOST_DOUBLINGS ? doublings : MOST_DOUBLINGS);
  elapsed += time;
  computed += time;
  pass_chosen_time();
}

static int read_clock(clockid_t clock, struct timespec* time) {
  if (!is_own(clock)) return next_clock_gettime(clock, time);
  if (ijon_has_fixed_clock()) move_for_reading();
  *time = timespec_of(time_on(clock));
  ijon_mark_initialised(time, sizeof *time);
  return 0;
}

/* A sanitizer's allocator reads the clock through the same pointer as its interceptor does, and at
 * moments that differ from run to run. Only the interceptor's calls are the program's. */
static int own_clock_gettime(clockid_t clock, struct timespec* time) {
  const uintptr_t interceptor =
      (uintptr_t)(___interceptor_clock_gettime ? ___interceptor_clock_gettime
                                               : __interceptor_clock_gettime);
  const bool is_sanitizers =
      &intercepted_clock_gettime &&
      (uintptr_t)__builtin_return_address(0) - interceptor > INTERCEPTOR_BYTES;
  return (is_sanitizers ? next_clock_gettime : read_clock)(clock, time);
}

static int own_gettimeofday(struct timeval* time, void* zone) {
  struct timespec now;
  const int result = zone || !has_own_clocks ? next_gettimeofday(time, zone) : 0;
  if (time && has_own_clocks && read_clock(CLOCK_REALTIME, &now) == 0)
    *time = (struct timeval){now.tv_sec, now.tv_nsec / MICROSECOND};
  return result;
}

static time_t plain_time(time_t* to) {
  struct timespec now = {0};
  read_clock(CLOCK_REALTIME, &now);
  if (to) *to = now.tv_sec;
  return now.tv_sec;
}

static clock_t plain_clock(void) {
  struct timespec now = {0};
  read_clock(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (clock_t)(nanoseconds_of(&now) / MICROSECOND);
}

static int plain_timespec_get(struct timespec* time, int base) {
  return base == TIME_UTC && read_clock(CLOCK_REALTIME, time) == 0 ? base : 0;
}

static time_t own_time(time_t* to) { return (has_own_clocks ? plain_time : next_time)(to); }
static clock_t own_clock(void) { return (has_own_clocks ? plain_clock : next_clock)(); }

static int own_timespec_get(struct timespec* time, int base) {
  return (base == TIME_UTC && has_own_clocks ? plain_timespec_get : next_timespec_get)(time, base);
}

/* ---- Sleeps -----------------------------------------------------------------------------------
 */

/* A child of the run's process, or a helper of the program, may sleep to let the run get on. */
static bool is_in_first_process(void) { return getppid() == ijon_segment->control.server; }

/* A program may sleep to let a child get on, or until its timer goes off. */
static bool awaits_something_real(void) {
  siginfo_t child;
  struct itimerval timer = {0};
  const int saved_errno = errno;
  syscall(SYS_getitimer, ITIMER_REAL, &timer);
  const bool has_child = waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
  errno = saved_errno;
  return has_child || timer.it_value.tv_sec || timer.it_value.tv_usec;
}

/* Returns false if the caller must really sleep. A run that has slept past its timeout waits here
 * until it is ended as a hang. Outside a run there is no timeout, so a sleep is real, but it moves
 * the clocks by the same amount. */
static bool skip_sleep(uint64_t time) {
  if (!ijon_has_fixed_clock()) return false;
  /* The supervisor says when a server's sleep ends. */
  if (is_server()) {
    elapsed += slept_ahead = time;
    return false;
  }
  if (awaits_something_real()) {
    run.has_asked_to_wait = true;
    return false;
  }
  elapsed += take_real_wait() + time;
  if (ijon_segment && ijon_segment->control.phase == IJON_PHASE_RUNNING && is_in_first_process()) {
    ijon_hasten_timers(time);
    run.slept += time;
    while (run.slept >= ijon_segment->faults.timeout_nanoseconds)
      next_nanosleep(&(struct timespec){1, 0}, NULL);
  } else {
    next_nanosleep(&(struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)}, NULL);
    run.has_asked_to_wait = true;
    take_real_wait();
  }
  return true;
}

static bool is_valid(const struct timespec* time) {
  return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < SECOND;
}

static uint64_t time_until(clockid_t clock, const struct timespec* deadline) {
  const uint64_t now = time_on(clock);
  return nanoseconds_of(deadline) > now ? nanoseconds_of(deadline) - now : 0;
}

const struct timespec* ijon_real_deadline(clockid_t clock, const struct timespec* deadline,
                                          struct timespec* real) {
  if (!is_own(clock) || !is_valid(deadline)) return deadline;
  if (ijon_has_fixed_clock()) run.has_asked_to_wait = true;
  const uint64_t left = time_until(clock, deadline);
  *real = timespec_of(real_time_on(clock) + left);
  /* A time_t of 32 bits can overflow. */
  if (real->tv_sec < (time_t)(left / SECOND)) real->tv_sec = INT32_MAX;
  return real;
}

void ijon_reach_deadline(clockid_t clock, const struct timespec* deadline) {
  if (!is_own(clock) || !is_valid(deadline) || !ijon_has_fixed_clock()) return;
  take_real_wait();
  elapsed += time_until(clock, deadline);
}

static int own_clock_nanosleep(clockid_t clock, int flags, const struct timespec* time,
                               struct timespec* left) {
  if (!is_valid(time) || !is_own(clock)) return next_clock_nanosleep(clock, flags, time, left);
  const bool is_deadline = flags & TIMER_ABSTIME;
  const uint64_t length = is_deadline ? time_until(clock, time) : nanoseconds_of(time);
  if (skip_sleep(length)) return 0;
  const struct timespec relative = timespec_of(length);
  const int error = next_clock_nanosleep(clock, 0, &relative, is_deadline ? NULL : left);
  if (is_deadline && error == 0) ijon_reach_deadline(clock, time);
  return error;
}

static int own_nanosleep(const struct timespec* time, struct timespec* left) {
  return is_valid(time) && skip_sleep(nanoseconds_of(time)) ? 0 : next_nanosleep(time, left);
}

static int own_usleep(useconds_t time) {
  return skip_sleep((uint64_t)time * MICROSECOND) ? 0 : next_usleep(time);
}
static unsigned own_sleep(unsigned seconds) {
  return skip_sleep((uint64_t)seconds * SECOND) ? 0 : next_sleep(seconds);
}

void ijon_prepare_clock(bool is_wanted) {
  has_own_clocks = is_wanted && !has_had_threads();
  IJON_CONNECT(clock_gettime);
  IJON_CONNECT(gettimeofday);
  IJON_CONNECT(time);
  IJON_CONNECT(clock);
  IJON_CONNECT(timespec_get);
  IJON_CONNECT(clock_nanosleep);
  IJON_CONNECT(nanosleep);
  IJON_CONNECT(usleep);
  IJON_CONNECT(sleep);
}
