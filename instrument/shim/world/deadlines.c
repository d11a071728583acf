#include "shim/world/deadlines.h"

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <unistd.h>

#include "shim/base/stand_ins.h"
#include "shim/world/clock.h"
#include "shim/world/timers.h"

typedef const struct timespec* deadline;

/* ---- Locks, semaphores and condition variables ---- */

/* A static program cannot reach the functions that are replaced here, so it tries again and again.
 * Returns false once the real deadline has passed. */
static bool pause_before(clockid_t clock, deadline end) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  if (end &&
      (now.tv_sec > end->tv_sec || (now.tv_sec == end->tv_sec && now.tv_nsec >= end->tv_nsec)))
    return false;
  poll(NULL, 0, 1);
  return true;
}

/* For a pair of functions, of which `timed` is `clocked` on the time of day. */
#define LOCK(clocked, clocked_length, timed, timed_length, handle, attempt)               \
  static int plain_##clocked(handle lock, clockid_t clock, deadline end) {                \
    int error;                                                                            \
    while ((error = attempt(lock)) == EBUSY)                                              \
      if (!pause_before(clock, end)) return ETIMEDOUT;                                    \
    return error;                                                                         \
  }                                                                                       \
  static int plain_##timed(handle lock, deadline end) {                                   \
    return plain_##clocked(lock, CLOCK_REALTIME, end);                                    \
  }                                                                                       \
  IJON_STAND_IN(clocked, clocked_length, plain_##clocked);                                \
  IJON_STAND_IN(timed, timed_length, plain_##timed);                                      \
  static int own_##clocked(handle lock, clockid_t clock, deadline end) {                  \
    struct timespec real;                                                                 \
    const int error = next_##clocked(lock, clock, ijon_real_deadline(clock, end, &real)); \
    if (error == ETIMEDOUT) ijon_reach_deadline(clock, end);                              \
    return error;                                                                         \
  }                                                                                       \
  static int own_##timed(handle lock, deadline end) {                                     \
    struct timespec real;                                                                 \
    const int error = next_##timed(lock, ijon_real_deadline(CLOCK_REALTIME, end, &real)); \
    if (error == ETIMEDOUT) ijon_reach_deadline(CLOCK_REALTIME, end);                     \
    return error;                                                                         \
  }

LOCK(pthread_mutex_clocklock, 28, pthread_mutex_timedlock, 28, pthread_mutex_t*,
     pthread_mutex_trylock)
LOCK(pthread_rwlock_clockrdlock, 31, pthread_rwlock_timedrdlock, 31, pthread_rwlock_t*,
     pthread_rwlock_tryrdlock)
LOCK(pthread_rwlock_clockwrlock, 31, pthread_rwlock_timedwrlock, 31, pthread_rwlock_t*,
     pthread_rwlock_trywrlock)

static int plain_sem_clockwait(sem_t* semaphore, clockid_t clock, deadline end) {
  while (sem_trywait(semaphore) != 0) {
    if (pause_before(clock, end)) continue;
    errno = ETIMEDOUT;
    return -1;
  }
  return 0;
}
IJON_STAND_IN(sem_clockwait, 18, plain_sem_clockwait);

static int own_sem_clockwait(sem_t* semaphore, clockid_t clock, deadline end) {
  struct timespec real;
  const int result = next_sem_clockwait(semaphore, clock, ijon_real_deadline(clock, end, &real));
  if (result != 0 && errno == ETIMEDOUT) ijon_reach_deadline(clock, end);
  return result;
}

static int plain_sem_timedwait(sem_t* semaphore, deadline end) {
  return plain_sem_clockwait(semaphore, CLOCK_REALTIME, end);
}
IJON_STAND_IN(sem_timedwait, 18, plain_sem_timedwait);

static int own_sem_timedwait(sem_t* semaphore, deadline end) {
  struct timespec real;
  const int result = next_sem_timedwait(semaphore, ijon_real_deadline(CLOCK_REALTIME, end, &real));
  if (result != 0 && errno == ETIMEDOUT) ijon_reach_deadline(CLOCK_REALTIME, end);
  return result;
}

/* The static libc's second name. It is in the same object as pthread_cond_wait. */
__attribute__((weak)) int libc_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                              clockid_t clock,
                                              deadline end) __asm__("___pthread_cond_clockwait");

static int plain_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                                deadline end) {
  return end ? libc_cond_clockwait(condition, mutex, clock, end)
             : pthread_cond_wait(condition, mutex);
}
IJON_STAND_IN(pthread_cond_clockwait, 27, plain_cond_clockwait);

static int own_pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                      clockid_t clock, deadline end) {
  struct timespec real;
  const int error =
      next_pthread_cond_clockwait(condition, mutex, clock, ijon_real_deadline(clock, end, &real));
  if (error == ETIMEDOUT) ijon_reach_deadline(clock, end);
  return error;
}

/* No function tells which clock a condition variable has. glibc keeps that in one bit. It also has
 * two versions of this function, of which dlsym may find the old one, so neither is called. */
static int plain_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, deadline end) {
  const bool is_monotonic = __atomic_load_n(&condition->__data.__wrefs, __ATOMIC_RELAXED) & 2;
  return own_pthread_cond_clockwait(condition, mutex,
                                    is_monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, end);
}
IJON_STAND_IN(pthread_cond_timedwait, 27, plain_cond_timedwait);

static int own_pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                      deadline end) {
  return plain_cond_timedwait(condition, mutex, end);
}

static int plain_timedjoin(pthread_t thread, void** result, deadline end) {
  int error;
  while ((error = pthread_tryjoin_np(thread, result)) == EBUSY)
    if (!pause_before(CLOCK_REALTIME, end)) return ETIMEDOUT;
  return error;
}
IJON_STAND_IN(pthread_timedjoin_np, 25, plain_timedjoin);

static int own_pthread_timedjoin_np(pthread_t thread, void** result, deadline end) {
  struct timespec real;
  return next_pthread_timedjoin_np(thread, result, ijon_real_deadline(CLOCK_REALTIME, end, &real));
}

/* C11's types are those of POSIX under other names. No sanitizer intercepts its functions. */
static int c11_result(int error) {
  return error == 0 ? thrd_success : error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

IJON_OPTIONAL int ijon_stand_in_cnd_timedwait(cnd_t* condition, mtx_t* mutex, deadline end) {
  return c11_result(plain_cond_timedwait((pthread_cond_t*)condition, (pthread_mutex_t*)mutex, end));
}

IJON_OPTIONAL int ijon_stand_in_mtx_timedlock(mtx_t* mutex, deadline end) {
  return c11_result(own_pthread_mutex_timedlock((pthread_mutex_t*)mutex, end));
}

/* ---- Timers ---- */

static int plain_timerfd_settime(int file, int flags, const struct itimerspec* setting,
                                 struct itimerspec* old) {
  return (int)syscall(SYS_timerfd_settime, file, flags, setting, old);
}
IJON_STAND_IN(timerfd_settime, 20, plain_timerfd_settime);

/* The timer's clock is known by the size of the deadline. One of zero disarms the timer. */
static int own_timerfd_settime(int file, int flags, const struct itimerspec* setting,
                               struct itimerspec* old) {
  enum { LEAST_TIME_OF_DAY = 1000000000 };
  if (ijon_has_own_clocks()) ijon_note_timer(file);
  if (!(flags & TFD_TIMER_ABSTIME) || !setting ||
      (!setting->it_value.tv_sec && !setting->it_value.tv_nsec))
    return next_timerfd_settime(file, flags, setting, old);
  struct itimerspec real = *setting;
  ijon_real_deadline(real.it_value.tv_sec < LEAST_TIME_OF_DAY ? CLOCK_MONOTONIC : CLOCK_REALTIME,
                     &setting->it_value, &real.it_value);
  return next_timerfd_settime(file, flags, &real, old);
}

/* ---- Futexes, on which std::future and std::counting_semaphore wait through `syscall` ---- */

#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__)
#define HAS_SYSCALL_STAND_IN

enum { MOST_ERRNO = 4095, FUTEX_OPERATION = 1, FUTEX_DEADLINE = 3, ARGUMENTS = 6 };

static long enter_kernel(long number, const long* words) {
#if defined(__x86_64__)
  register long fourth __asm__("r10") = words[3];
  register long fifth __asm__("r8") = words[4];
  register long sixth __asm__("r9") = words[5];
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth),
                     "r"(sixth)
                   : "rcx", "r11", "memory");
  return number;
#elif defined(__i386__)
  /* No register is left for the sixth argument, so it comes in memory with the number. */
  const long pair[] = {number, words[5]};
  __asm__ volatile("push %%ebp; mov 4(%%eax), %%ebp; mov (%%eax), %%eax; int $0x80; pop %%ebp"
                   : "=a"(number)
                   : "0"(pair), "b"(words[0]), "c"(words[1]), "d"(words[2]), "S"(words[3]),
                     "D"(words[4])
                   : "memory");
  return number;
#else
  register long call __asm__("x8") = number;
  register long first __asm__("x0") = words[0];
  register long second __asm__("x1") = words[1];
  register long third __asm__("x2") = words[2];
  register long fourth __asm__("x3") = words[3];
  register long fifth __asm__("x4") = words[4];
  register long sixth __asm__("x5") = words[5];
  __asm__ volatile("svc 0"
                   : "+r"(first)
                   : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
                   : "memory");
  return first;
#endif
}

static long with_errno(long result) {
  if (result >= 0 || result < -MOST_ERRNO) return result;
  errno = (int)-result;
  return -1;
}

static long plain_syscall(long number, ...) {
  long words[ARGUMENTS];
  va_list rest;
  va_start(rest, number);
  for (int index = 0; index < ARGUMENTS; index++) words[index] = va_arg(rest, long);
  va_end(rest);
  return with_errno(enter_kernel(number, words));
}
IJON_STAND_IN(syscall, 12, plain_syscall);

/* The shim's own calls come here too, so any other call must touch nothing. */
static long own_syscall(long number, ...) {
  long words[ARGUMENTS];
  va_list rest;
  va_start(rest, number);
  for (int index = 0; index < ARGUMENTS; index++) words[index] = va_arg(rest, long);
  va_end(rest);
  if (number != SYS_futex || ((int)words[FUTEX_OPERATION] & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET)
    return next_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
  const clockid_t clock =
      words[FUTEX_OPERATION] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const deadline end = (deadline)words[FUTEX_DEADLINE];
  struct timespec real;
  const long result = next_syscall(number, words[0], words[1], words[2],
                                   ijon_real_deadline(clock, end, &real), words[4], words[5]);
  if (result < 0 && errno == ETIMEDOUT) ijon_reach_deadline(clock, end);
  return result;
}
#endif

void ijon_connect_deadlines(void) {
  IJON_CONNECT(pthread_mutex_clocklock);
  IJON_CONNECT(pthread_mutex_timedlock);
  IJON_CONNECT(pthread_rwlock_clockrdlock);
  IJON_CONNECT(pthread_rwlock_timedrdlock);
  IJON_CONNECT(pthread_rwlock_clockwrlock);
  IJON_CONNECT(pthread_rwlock_timedwrlock);
  IJON_CONNECT(sem_clockwait);
  IJON_CONNECT(sem_timedwait);
  IJON_CONNECT(pthread_cond_clockwait);
  IJON_CONNECT(pthread_cond_timedwait);
  IJON_CONNECT(pthread_timedjoin_np);
  IJON_CONNECT(timerfd_settime);
#ifdef HAS_SYSCALL_STAND_IN
  IJON_CONNECT(syscall);
#endif
}
