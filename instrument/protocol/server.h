/* What ijon-supervisor and the shim in a server agree on.
 *
 * To freeze a server, the supervisor signals each of its threads. One of them forks a template,
 * which makes a copy of itself for each run. The shim speaks to the supervisor by reports, which
 * are system calls that the supervisor answers. Both see `struct ijon_server`. */
#ifndef IJON_PROTOCOL_SERVER_H
#define IJON_PROTOCOL_SERVER_H

#include <stdbool.h>
#include <stdint.h>

/* libc keeps this signal for cancelling threads, and so lets no program block it. */
enum { IJON_ORDER_SIGNAL = 32 };

/* What a thread is to do: the signal's `si_uid`. The other fields describe the system call that it
 * interrupts. `si_errno` is its number or -1, `si_value` its first argument, and `si_pid` the
 * result of ijon_call_site. */
enum ijon_thread_order {
  IJON_THREAD_PARK, /* it stops for good in this process, and goes on in each copy */
  IJON_THREAD_FORK_BASE,
  IJON_THREAD_FORK_SNAPSHOT,
  IJON_THREAD_SHOW_STACK, /* it stops, with its stack among the roots of the check for leaks */
  IJON_THREAD_CHECK_LEAKS,
  IJON_THREAD_REPORT_DEADLOCK,
  IJON_THREAD_PASS_TIME, /* ijon_server.passing passes for it, and once for its clock and timers */
  IJON_THREAD_REWIND     /* a reused copy is put back, and reports as a template again */
};

static inline int32_t ijon_call_site(uint64_t stack, uint64_t instruction) {
  return (int32_t)(stack ^ instruction);
}

/* A report is the call getpriority(IJON_REPORT_MARK, report, value). */
enum { IJON_REPORT_MARK = 0x4e4f4a49 };

/* If the answer to a template is this, its copy becomes a reused process. That reports as a
 * template in turn, and when it is answered, as its own copy. */
enum { IJON_ANSWER_REUSE = 1 };

enum ijon_report {
  IJON_REPORT_FREEZING, /* returns when the other threads are parked and the repairs are listed */
  IJON_REPORT_TEMPLATE, /* returns when a copy is wanted */
  IJON_REPORT_COPY,     /* `value` is the sum of the hit counts that the copy has inherited */
  IJON_REPORT_FAILURE   /* `value` is an error number */
};

/* A fork shares its open files with its parent, so what one run does to a pipe, an epoll set or a
 * file's offset would reach the next. It also has no timers. Each copy repairs both. */
enum ijon_repair_kind {
  IJON_REPAIR_OFFSET,
  IJON_REPAIR_QUEUE, /* a pipe or a socket, which is to be emptied */
  IJON_REPAIR_EVENTFD,
  IJON_REPAIR_TIMERFD,
  IJON_REPAIR_EPOLL,
  IJON_REPAIR_EPOLL_MEMBER,
  IJON_REPAIR_POSIX_TIMER /* in the order of their ids */
};

struct ijon_repair {
  uint32_t kind;
  int32_t number; /* of the descriptor or the timer */
  int32_t other;  /* the descriptor that a set watches, or the thread that a timer signals */
  uint32_t flags; /* of a descriptor; a member's events; a timer's sigev_notify */
  int32_t clock;
  int32_t signal;
  uint64_t value;     /* an offset, a count, or the data of a member or a timer */
  uint64_t time_left; /* nanoseconds */
  uint64_t interval;
};

enum { IJON_MOST_REPAIRS = 2048, IJON_MOST_THREADS = 1024 };

/* A timer that signals, and whose time has passed, goes off this much later. By then its thread is
 * back in the call that the signal is to interrupt. */
enum { IJON_SIGNAL_DELAY_MICROSECONDS = 1000 };

/* Values of ijon_server.usual_exit. */
enum { IJON_EXIT_AFTER_CLIENT, IJON_EXIT_NEVER, IJON_EXIT_UNKNOWN };

/* It lies in ijon_segment.server. */
struct ijon_server {
  /* From the supervisor. */
  uint32_t message_number; /* rises with each message */
  int32_t usual_exit;      /* whether the server ends when its client has left */
  uint32_t elapsed;        /* milliseconds: in the next copy, waits with no longer a timeout end */
  uint32_t passing;        /* milliseconds */
  uint32_t wait_number;    /* rises each time that some pass */
  uint32_t repair_count;

  /* From the shim. */
  uint32_t word_bytes;       /* 0 until a program with the shim has started */
  uint32_t shortest_timeout; /* milliseconds, among the waits of the threads that were frozen */
  uint32_t thread_count;
  uint32_t has_own_clocks;  /* so time can be made to pass */
  uint32_t has_fixed_clock; /* so no time passes for a process while it is frozen */
  /* A process with such a clock that waits for descriptors, or 0. Its first timer or timeout ends
   * after so many milliseconds. */
  int32_t waiting_process;
  uint32_t wait;
  /* After time has passed: the milliseconds to the first timer or timeout that is left, if that is
   * less than it held, and whether a timer is about to signal. */
  uint32_t next_deadline;
  uint32_t is_signal_due;
  /* Of the latest copy. libc goes on knowing a thread by its old id, since its locks hold that. */
  struct ijon_thread_id {
    int32_t known, real;
  } threads[IJON_MOST_THREADS];

  /* i386 would align it less than the supervisor does. */
  struct ijon_repair repairs[IJON_MOST_REPAIRS] __attribute__((aligned(8)));
};

/* A server that serves one client and ends may do so with the status 0. */
static inline bool ijon_is_exit_a_fault(const struct ijon_server* server, int status) {
  return server->usual_exit == IJON_EXIT_NEVER ||
         (server->usual_exit == IJON_EXIT_AFTER_CLIENT && status != 0);
}

#endif
