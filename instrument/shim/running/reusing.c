/* The run mode in which one child runs the program's `main` for input after input. If that child
 * meets something that it could not undo, it abandons its run, and the input runs again in a fork.
 */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "protocol/session.h"
#include "shim/base/guarded.h"
#include "shim/base/segment.h"
#include "shim/faults/watch.h"
#include "shim/running/mode.h"
#include "shim/running/reused_process.h"
#include "shim/running/sanitized_reuse.h"

extern IJON_INTERNAL const struct ijon_run_mode ijon_fork_mode;

static bool is_sanitizer_warm;
static bool is_child_reused;
static pid_t parked; /* a reused process that waits while ijond wants forks, or 0 */
static volatile bool* is_parked;
static bool owes_fork; /* to the input that was abandoned */

/* libc's own allocator, since one of the program's may not be ready before `main`. */
IJON_OPTIONAL void* __libc_malloc(size_t size);
IJON_OPTIONAL void __libc_free(void* block);

/* Too large for malloc's caches, so that freeing it leaves the heap empty again. */
enum { UNCACHED_BYTES = 2048 };

static bool may_reuse(void) {
  return !(ijon_segment->control.traits & (IJON_TRAIT_PERSISTENT | IJON_TRAIT_SERVER));
}

static enum ijon_obstacle find_obstacle(void) {
  if (!ijon_does_sanitizer_allow_reuse()) return IJON_OBSTACLE_SANITIZER;
  return ijon_modes & IJON_MODE_EARLY ? IJON_OBSTACLE_THREADS : IJON_OBSTACLE_NONE;
}

/* A heap that a run begins is unmapped after it, and each of its pages faults again in the next.
 * One that is there already is only copied back. Forked runs get it too, so that they stay the
 * same. */
static void begin_heap(void) {
  if (__libc_malloc && __libc_free) __libc_free(__libc_malloc(UNCACHED_BYTES));
}

static void prepare(void) {
  if (!may_reuse() || find_obstacle() != IJON_OBSTACLE_NONE) return;
  is_parked = ijon_map_guarded(sizeof *is_parked, MAP_SHARED);
  begin_heap();
}

static bool keeps(pid_t child) { return child == parked; }

/* Forgets a parked process that has been killed, and kills one that ijond does not want. */
static void look_after_parked(void) {
  const struct ijon_control* control = &ijon_segment->control;
  const bool is_unwanted = control->fresh && control->done == 0;
  if (is_unwanted) kill(parked, SIGKILL);
  if (waitpid(parked, NULL, is_unwanted ? 0 : WNOHANG) != 0) parked = 0;
}

static bool start(pid_t* child) {
  struct ijon_reuse* reuse = &ijon_segment->reuse;
  const bool was_owed = owes_fork;
  owes_fork = false;
  if (parked) look_after_parked();
  if (was_owed || !may_reuse() || !reuse->is_wanted) return false;
  if (reuse->obstacle == IJON_OBSTACLE_NONE) reuse->obstacle = find_obstacle();
  if (reuse->obstacle == IJON_OBSTACLE_NONE && !is_parked) reuse->obstacle = IJON_OBSTACLE_SIZE;
  if (reuse->obstacle != IJON_OBSTACLE_NONE) return false;
  /* Not before it is needed, since it makes each fork slower. */
  if (!is_sanitizer_warm) ijon_warm_up_sanitizer();
  is_sanitizer_warm = true;
  reuse->is_abandoned = 0;
  is_child_reused = true;
  *is_parked = false;
  if (!parked) return ijon_fork_mode.start(child);
  *child = parked;
  parked = 0;
  kill(*child, SIGCONT);
  return true;
}

static void enter_child(void) {
  if (!is_child_reused) return;
  ijon_take_stack_from_sanitizer();
  ijon_become_reused(is_parked);
}

/* With no run in progress, the server clears the counters and begins the same input again. */
static void drop_run(void) {
  struct ijon_control* control = &ijon_segment->control;
  const uint32_t done = control->done;
  control->comparison_end =
      done == 0 ? 0 : ijon_segment->results[(done - 1) % IJON_MOST_INPUTS].comparison_end;
  control->phase = IJON_PHASE_IDLE;
  owes_fork = true;
}

static bool wait_for_end(pid_t child, uint32_t* status) {
  if (!is_child_reused) return false;
  struct ijon_reuse* reuse = &ijon_segment->reuse;
  is_child_reused = false;
  ijon_segment->control.child = child;
  int ending = 0;
  struct rusage usage = {0};
  /* The program may stop too, and that is a hang. */
  while (wait4(child, &ending, WUNTRACED, &usage) < 0 ? errno == EINTR
                                                      : WIFSTOPPED(ending) && !*is_parked)
    continue;
  if (WIFSTOPPED(ending)) {
    parked = child;
    return true;
  }
  *status = (uint32_t)ending;
  ijon_note_peak_memory(usage.ru_maxrss);
  /* The kernel kills a process whose call is trapped while it has SIGSYS blocked. */
  const bool has_blocked_trap = WIFSIGNALED(*status) && WTERMSIG(*status) == SIGSYS;
  if (has_blocked_trap) reuse->obstacle = IJON_OBSTACLE_SIGNALS;
  if (has_blocked_trap || reuse->is_abandoned) drop_run();
  return true;
}

IJON_INTERNAL const struct ijon_run_mode ijon_reuse_mode = {.prepare = prepare,
                                                            .start = start,
                                                            .enter_child = enter_child,
                                                            .wait = wait_for_end,
                                                            .keeps = keeps};
