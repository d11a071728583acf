/* The run mode in which one child runs the program's `main` for input after input. If that child
 * meets something that it could not undo, it abandons its run, and the input runs again in a fork.
 */
#include <signal.h>
#include <sys/wait.h>

#include "protocol/session.h"
#include "shim/base/segment.h"
#include "shim/faults/sanitizers.h"
#include "shim/running/mode.h"
#include "shim/running/reused_process.h"

extern IJON_INTERNAL const struct ijon_run_mode ijon_fork_mode;

static bool is_child_reused;
static bool owes_fork; /* to the input that was abandoned */

/* libc's own allocator, since one of the program's may not be ready before `main`. */
IJON_OPTIONAL void* __libc_malloc(size_t size);
IJON_OPTIONAL void __libc_free(void* block);

/* Too large for malloc's caches, so that freeing it leaves the heap empty again. */
enum { UNCACHED_BYTES = 2048 };

static bool may_reuse(void) {
  return (ijon_modes & IJON_MODE_REUSE) &&
         !(ijon_segment->control.traits & (IJON_TRAIT_PERSISTENT | IJON_TRAIT_SERVER));
}

static enum ijon_obstacle find_obstacle(void) {
  if (ijon_has_sanitizer()) return IJON_OBSTACLE_SANITIZER;
  return ijon_modes & IJON_MODE_EARLY ? IJON_OBSTACLE_THREADS : IJON_OBSTACLE_NONE;
}

/* A heap that a run begins is unmapped after it, and each of its pages faults again in the next.
 * One that is there already is only copied back. Forked runs get it too, so that they stay the
 * same. */
static void begin_heap(void) {
  if (may_reuse() && find_obstacle() == IJON_OBSTACLE_NONE && __libc_malloc && __libc_free)
    __libc_free(__libc_malloc(UNCACHED_BYTES));
}

static bool start(pid_t* child) {
  struct ijon_reuse* reuse = &ijon_segment->reuse;
  const bool was_owed = owes_fork;
  is_child_reused = owes_fork = false;
  if (was_owed || !may_reuse() || !reuse->is_wanted) return false;
  if (reuse->obstacle == IJON_OBSTACLE_NONE) reuse->obstacle = find_obstacle();
  if (reuse->obstacle != IJON_OBSTACLE_NONE) return false;
  reuse->is_abandoned = 0;
  is_child_reused = true;
  return ijon_fork_mode.start(child);
}

static void enter_child(void) {
  if (is_child_reused) ijon_become_reused();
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
  ijon_fork_mode.wait(child, status);
  /* The kernel kills a process whose call is trapped while it has SIGSYS blocked. */
  const bool has_blocked_trap = WIFSIGNALED(*status) && WTERMSIG(*status) == SIGSYS;
  if (has_blocked_trap) reuse->obstacle = IJON_OBSTACLE_SIGNALS;
  if (has_blocked_trap || reuse->is_abandoned) drop_run();
  return true;
}

IJON_INTERNAL const struct ijon_run_mode ijon_reuse_mode = {
    .prepare = begin_heap, .start = start, .enter_child = enter_child, .wait = wait_for_end};
