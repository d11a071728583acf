/* The run mode that always works: the fork server forks, and waits for the child to end. */
#include <errno.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/faults/watch.h"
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
  int ending = 0;
  struct rusage usage = {0};
  while (wait4(child, &ending, 0, &usage) < 0 ? errno == EINTR : WIFSTOPPED(ending)) continue;
  *status = (uint32_t)ending;
  ijon_note_peak_memory(usage.ru_maxrss);
  return true;
}

IJON_INTERNAL const struct ijon_run_mode ijon_fork_mode = {.start = start, .wait = wait_for_end};
