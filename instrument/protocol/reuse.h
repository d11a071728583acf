/* The part of the segment through which ijond has one process run a program's `main` for input
 * after input. Include it through protocol.h. */
#ifndef IJON_PROTOCOL_REUSE_H
#define IJON_PROTOCOL_REUSE_H

#include <stdint.h>

/* A bit of ijon_result.flags: the run was in a reused process. */
enum { IJON_RESULT_REUSED = 1 << 8 };

/* Why the program has to have a fork for each input. */
enum ijon_obstacle {
  IJON_OBSTACLE_NONE,
  IJON_OBSTACLE_MACHINE,
  IJON_OBSTACLE_SYSTEM,
  IJON_OBSTACLE_SANITIZER,
  IJON_OBSTACLE_THREADS,
  IJON_OBSTACLE_PROCESSES,
  IJON_OBSTACLE_SIZE,
  IJON_OBSTACLE_MAPPINGS,
  IJON_OBSTACLE_DESCRIPTORS,
  IJON_OBSTACLE_SIGNALS,
  IJON_OBSTACLE_BUSY,
  IJON_OBSTACLE_CALL, /* `call` is the system call's number */
  IJON_OBSTACLE_COUNT
};

struct ijon_reuse {
  /* From ijond, before each batch. */
  uint32_t is_wanted;

  /* From the shim. An obstacle lasts as long as the fork server. */
  uint32_t obstacle;
  uint32_t call;

  /* From a reused process to the server: its run is void, and the input is to have a fork. */
  uint32_t is_abandoned;
};

#endif
