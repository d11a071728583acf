/* The run mode that always works: the fork server forks, and waits for the child to end. */
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/running/mode.h"

/* _Fork is fork without its handlers and locks. Those cause a sixth of a short run's page faults,
 * and only a program with threads needs them. */
static bool start(pid_t* child) {
  *child = __libc_single_threaded && !ijon_has_thread_sanitizer() ? _Fork() : fork();
  return true;
}

static bool wait_for_end(pid_t child, uint32_t* status) {
  ijon_segment->control.child = child;
  /* A child that has asked to be traced reports its stops too. */
  do {
    *status = ijon_wait_for(child, 0);
  } while (WIFSTOPPED(*status));
  return true;
}

IJON_INTERNAL const struct ijon_run_mode ijon_fork_mode = {.start = start, .wait = wait_for_end};
