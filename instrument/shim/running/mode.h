/* A run mode is a way for the fork server to get a process for an input, such as a fork or a copy
 * of a snapshot. To add one, define a `const struct ijon_run_mode` with IJON_INTERNAL in a file of
 * its own, and name it in the list in modes.c. If its process is to run more than one input, it
 * does so through persistent.h.
 *
 * Any member may be null. None is called for a persistent child's later inputs. Modes can combine:
 * a run that began as a fork may become a snapshot. */
#ifndef IJON_SHIM_RUNNING_MODE_H
#define IJON_SHIM_RUNNING_MODE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "shim/base/visibility.h"

struct ijon_run_mode {
  /* In the server, once, before its first run. */
  void (*prepare)(void);

  /* In the server, when a run has begun: starts its process, or returns false to leave that to the
   * next mode. It sets `child` as fork would: to 0 in the new process, and to -1 on failure. */
  bool (*start)(pid_t* child);

  /* In a child in which some mode's `start` has returned, just before the program goes on. */
  void (*enter_child)(void);

  /* In the server: waits until the child has ended and sets its wait status, or returns false to
   * leave that to the next mode. While it waits, ijon_control.child must name the process that
   * ijond is to watch. */
  bool (*wait)(pid_t child, uint32_t* status);

  /* In the server: whether the mode needs this child for later runs. Others are killed. */
  bool (*keeps)(pid_t child);
};

#endif
