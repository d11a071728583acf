/* A fork shares its open files with its parent. So what one run does to an epoll set, a pipe or a
 * file's offset would reach the next. The supervisor surveys the descriptors of a process that it
 * freezes, and each copy puts them back as they were. */
#ifndef IJON_SHIM_SESSIONS_DESCRIPTORS_H
#define IJON_SHIM_SESSIONS_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#pragma GCC visibility push(hidden)

enum { IJON_MOST_REPAIRS = 2048, IJON_MOST_CONNECTION_NUMBERS = 8 };

enum ijon_repair_kind {
  IJON_REPAIR_OFFSET,
  IJON_REPAIR_QUEUE, /* a pipe or a socket, which is to be emptied */
  IJON_REPAIR_EVENT,
  IJON_REPAIR_TIMER,
  IJON_REPAIR_EPOLL,
  IJON_REPAIR_WATCH /* one member of an epoll set */
};

struct ijon_repair {
  enum ijon_repair_kind kind;
  int number;
  int watched;
  uint32_t flags; /* of the descriptor, or the events of a watch */
  uint64_t value; /* an offset, a count, nanoseconds, or the data of a watch */
  uint64_t interval;
};

struct ijon_repairs {
  size_t count;
  struct ijon_repair items[IJON_MOST_REPAIRS];
};

/* Where a process has the client's connection. The supervisor renews that itself. */
struct ijon_connection_numbers {
  size_t count;
  int numbers[IJON_MOST_CONNECTION_NUMBERS];
  int flags[IJON_MOST_CONNECTION_NUMBERS];
};

/* In the supervisor, of the process to which `thread` belongs. */
void ijon_survey_descriptors(pid_t thread, struct ijon_repairs* repairs,
                             struct ijon_connection_numbers* connection);

/* In the frozen process: drops the repair of each queue that is not empty now. What waits there
 * was put there on purpose, as the tokens of a lock are. */
void ijon_spare_full_queues(struct ijon_repairs* repairs);

/* In a copy. */
void ijon_repair_descriptors(const struct ijon_repairs* repairs);

#pragma GCC visibility pop

#endif
