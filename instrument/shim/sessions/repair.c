#include "shim/sessions/repair.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <time.h>

#include "shim/base/nanoseconds.h"
#include "shim/sessions/system.h"
#include "shim/sessions/threads.h"

enum { DRAINED_BYTES = 256 };

static struct ijon_repair repairs[IJON_MOST_REPAIRS];
static struct ijon_repair* repairs_end = repairs;
static struct itimerval alarms[ITIMER_PROF + 1];

static bool has_content(int number) {
  int bytes = 0;
  return IJON_SYSTEM(ioctl, number, FIONREAD, &bytes) == 0 && bytes > 0;
}

static void save_timer(long call, struct ijon_repair* repair) {
  const struct ijon_timer_setting setting = ijon_read_timer(call, repair->number);
  repair->time_left = setting.left;
  repair->interval = setting.interval;
}

void ijon_take_repairs(void) {
  const struct ijon_server* server = ijon_server();
  repairs_end = repairs;
  for (uint32_t index = 0; index < server->repair_count && index < IJON_MOST_REPAIRS; index++) {
    struct ijon_repair repair = server->repairs[index];
    /* What waits there now was put there on purpose, as the tokens of a lock are. */
    if (repair.kind == IJON_REPAIR_QUEUE && has_content(repair.number)) continue;
    if (repair.kind == IJON_REPAIR_TIMERFD) save_timer(SYS_timerfd_gettime, &repair);
    if (repair.kind == IJON_REPAIR_POSIX_TIMER) save_timer(SYS_timer_gettime, &repair);
    *repairs_end++ = repair;
  }
  for (int kind = 0; kind <= ITIMER_PROF; kind++) IJON_SYSTEM(getitimer, kind, &alarms[kind]);
}

static void empty_queue(int number) {
  char bytes[DRAINED_BYTES];
  while (has_content(number) && IJON_SYSTEM(read, number, bytes, sizeof bytes) > 0) continue;
}

static void set_count(int number, uint64_t count) {
  struct pollfd event = {.fd = number, .events = POLLIN};
  struct timespec at_once = {0};
  uint64_t taken;
  while (IJON_SYSTEM(ppoll, &event, 1L, &at_once, NULL, 0L) > 0 &&
         IJON_SYSTEM(read, number, &taken, sizeof taken) > 0)
    continue;
  if (count) IJON_SYSTEM(write, number, &count, sizeof count);
}

static void renew_epoll_set(const struct ijon_repair* repair) {
  const long fresh = IJON_SYSTEM(epoll_create1, 0);
  IJON_SYSTEM(dup3, fresh, repair->number, repair->flags & O_CLOEXEC);
  IJON_SYSTEM(close, fresh);
}

void ijon_repair_descriptors(void) {
  for (const struct ijon_repair* repair = repairs; repair < repairs_end; repair++) {
    switch (repair->kind) {
      case IJON_REPAIR_OFFSET:
        IJON_SYSTEM(lseek, repair->number, (long)repair->value, SEEK_SET);
        break;
      case IJON_REPAIR_QUEUE: empty_queue(repair->number); break;
      case IJON_REPAIR_EVENTFD: set_count(repair->number, repair->value); break;
      case IJON_REPAIR_TIMERFD:
        ijon_set_timer(SYS_timerfd_settime, repair->number, repair->time_left, repair->interval);
        break;
      case IJON_REPAIR_EPOLL: renew_epoll_set(repair); break;
      default: break;
    }
  }
  /* These come last, since one set may watch another. */
  for (const struct ijon_repair* repair = repairs; repair < repairs_end; repair++) {
    const struct epoll_event event = {repair->flags, {.u64 = repair->value}};
    if (repair->kind == IJON_REPAIR_EPOLL_MEMBER)
      IJON_SYSTEM(epoll_ctl, repair->number, EPOLL_CTL_ADD, repair->other, &event);
  }
}

/* The kernel counts a process's timers from 0, so the ids in between are made and deleted. */
static void renew_posix_timer(const struct ijon_repair* repair) {
  struct sigevent event = {.sigev_value.sival_ptr = (void*)(uintptr_t)repair->value,
                           .sigev_signo = repair->signal,
                           .sigev_notify = (int)repair->flags};
  event._sigev_un._tid = ijon_successor_of_thread(repair->other);
  if (event.sigev_notify == SIGEV_THREAD_ID && !event._sigev_un._tid)
    event.sigev_notify = SIGEV_NONE;
  int id = 0;
  while (IJON_SYSTEM(timer_create, repair->clock, &event, &id) == 0 && id < repair->number)
    IJON_SYSTEM(timer_delete, id);
  ijon_set_timer(SYS_timer_settime, repair->number, repair->time_left, repair->interval);
}

void ijon_repair_timers(void) {
  for (const struct ijon_repair* repair = repairs; repair < repairs_end; repair++)
    if (repair->kind == IJON_REPAIR_POSIX_TIMER) renew_posix_timer(repair);
  for (int kind = 0; kind <= ITIMER_PROF; kind++)
    if (timerisset(&alarms[kind].it_value)) IJON_SYSTEM(setitimer, kind, &alarms[kind], NULL);
}
