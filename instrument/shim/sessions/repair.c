/* The server's half of descriptors.h. It runs in a signal handler, so it makes system calls only.
 */
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/poll.h>
#include <time.h>

#include "shim/sessions/descriptors.h"
#include "shim/supervision/system.h"

enum { DRAINED_BYTES = 256 };

static bool has_content(int number) {
  int bytes = 0;
  return IJON_SYSTEM(ioctl, number, FIONREAD, &bytes) == 0 && bytes > 0;
}

void ijon_spare_full_queues(struct ijon_repairs* repairs) {
  size_t kept = 0;
  for (size_t index = 0; index < repairs->count; index++) {
    const struct ijon_repair* repair = &repairs->items[index];
    if (repair->kind != IJON_REPAIR_QUEUE || !has_content(repair->number))
      repairs->items[kept++] = *repair;
  }
  repairs->count = kept;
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

static struct timespec as_time(uint64_t nanoseconds) {
  return (struct timespec){(time_t)(nanoseconds / IJON_SECOND), (long)(nanoseconds % IJON_SECOND)};
}

static void set_timer(const struct ijon_repair* repair) {
  const struct itimerspec setting = {as_time(repair->interval), as_time(repair->value)};
  IJON_SYSTEM(timerfd_settime, repair->number, 0, &setting, NULL);
}

static void renew_epoll_set(const struct ijon_repair* repair) {
  const long fresh = IJON_SYSTEM(epoll_create1, 0);
  IJON_SYSTEM(dup3, fresh, repair->number, repair->flags & O_CLOEXEC);
  IJON_SYSTEM(close, fresh);
}

static void add_watch(const struct ijon_repair* repair) {
  const struct epoll_event event = {repair->flags, {.u64 = repair->value}};
  IJON_SYSTEM(epoll_ctl, repair->number, EPOLL_CTL_ADD, repair->watched, &event);
}

void ijon_repair_descriptors(const struct ijon_repairs* repairs) {
  const struct ijon_repair* const end = repairs->items + repairs->count;
  for (const struct ijon_repair* repair = repairs->items; repair < end; repair++) {
    switch (repair->kind) {
      case IJON_REPAIR_OFFSET:
        IJON_SYSTEM(lseek, repair->number, (long)repair->value, SEEK_SET);
        break;
      case IJON_REPAIR_QUEUE: empty_queue(repair->number); break;
      case IJON_REPAIR_EVENT: set_count(repair->number, repair->value); break;
      case IJON_REPAIR_TIMER: set_timer(repair); break;
      case IJON_REPAIR_EPOLL: renew_epoll_set(repair); break;
      case IJON_REPAIR_WATCH: break;
    }
  }
  /* These come last, since one set may watch another. */
  for (const struct ijon_repair* repair = repairs->items; repair < end; repair++)
    if (repair->kind == IJON_REPAIR_WATCH) add_watch(repair);
}
