/* The run mode for snapshots, which are runs that have stopped inside a read of stdin. An input
 * with the same prefix runs in a copy of the snapshot, and so skips that prefix. Snapshots and
 * copies are all children of the fork server, so none depends on the process that it came from. */
#include <signal.h>
#include <sys/wait.h>

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/running/mode.h"
#include "shim/running/snapshot_process.h"
#include "shim/world/choices.h"

/* Each snapshot's process, by its number, or 0. */
static pid_t snapshots[IJON_MOST_SNAPSHOTS + 1];

static bool is_snapshot(pid_t child) {
  for (size_t number = 1; number <= IJON_MOST_SNAPSHOTS; number++)
    if (snapshots[number] == child) return true;
  return false;
}

static void end_snapshot(uint32_t number) {
  if (!snapshots[number]) return;
  kill(snapshots[number], SIGKILL);
  ijon_wait_for(snapshots[number], 0);
  snapshots[number] = 0;
}

/* Wakes a snapshot, waits until it has stopped again, and returns the copy that it made. Returns 0
 * if that snapshot is gone. */
static pid_t copy_snapshot(uint32_t number) {
  struct ijon_snapshot_order* order = &ijon_segment->control.snapshot;
  const pid_t snapshot = number <= IJON_MOST_SNAPSHOTS ? snapshots[number] : 0;
  if (!snapshot) return 0;
  order->copy = 0;
  order->woken = snapshot;
  kill(snapshot, SIGCONT);
  do {
    if (!WIFSTOPPED(ijon_wait_for(snapshot, WUNTRACED))) snapshots[number] = 0;
  } while (snapshots[number] && order->woken);
  return order->copy;
}

/* Ends the snapshots that ijond has dropped, and starts the run from the one that it names. If it
 * names none, or that one is gone, the run has to start from the first byte. */
static bool resume(pid_t* child) {
  static uint64_t were_kept;
  const struct ijon_snapshot_order* order = &ijon_segment->control.snapshot;
  for (uint64_t unwanted = were_kept & ~order->kept; unwanted; unwanted &= unwanted - 1) {
    const uint32_t number = (uint32_t)__builtin_ctzll(unwanted);
    if (number <= IJON_MOST_SNAPSHOTS) end_snapshot(number);
  }
  were_kept = order->kept | (uint64_t)1 << order->into % 64;
  /* A choice may be about a call that the snapshot has made already. */
  *child = ijon_shim_varied ? 0 : copy_snapshot(order->from);
  return *child > 0;
}

/* Waits for a run of which ijond wants a snapshot. Its process stops when it has become one, and
 * the run then goes on in a copy. */
static bool wait_through_cut(pid_t child, uint32_t* status) {
  struct ijon_control* control = &ijon_segment->control;
  const uint32_t number = control->snapshot.into;
  if (number == 0 || number > IJON_MOST_SNAPSHOTS) return false;
  for (bool may_stop = true; child > 0;) {
    control->child = child;
    *status = ijon_wait_for(child, may_stop ? WUNTRACED : 0);
    if (!WIFSTOPPED(*status)) return true;
    if (!control->snapshot.taken_at) continue;
    end_snapshot(number);
    control->snapshot.taken = snapshots[number] = child;
    may_stop = false;
    child = copy_snapshot(number);
  }
  /* The snapshot died before it made a copy, so the run counts as killed. */
  *status = SIGKILL;
  return true;
}

IJON_INTERNAL const struct ijon_run_mode ijon_snapshot_mode = {
    .start = resume, .enter_child = ijon_await_cut, .wait = wait_through_cut, .keeps = is_snapshot};
