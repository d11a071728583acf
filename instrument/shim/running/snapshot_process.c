#include "shim/running/snapshot_process.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/delivery/input_trap.h"
#include "shim/feedback/prefix.h"
#include "shim/world/choices.h"

/* How much of the input had been read when this process or its ancestor became a snapshot. */
static uint32_t prefix_size;

/* A copy would lack this process's other threads and its children. And if this process is not the
 * server's own child, the server cannot wait for it. */
static enum ijon_refusal find_obstacle(void) {
  siginfo_t information;
  if (ijon_thread_count() > 1) return IJON_REFUSAL_THREADS;
  if (waitid(P_ALL, 0, &information, WEXITED | WNOHANG | WNOWAIT) == 0 ||
      getppid() != ijon_segment->control.server)
    return IJON_REFUSAL_PROCESSES;
  return IJON_REFUSAL_NONE;
}

/* Makes a copy whose parent is the fork server. fork would also update the thread id that libc
 * remembers, and the copy would then no longer own the locks that it holds, such as stdin's. */
static pid_t copy_process(void) {
  return (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0L, 0L, 0L, 0L);
}

/* Called when the run has read up to `offset`. It stays here as a snapshot and returns in each
 * copy, or returns at once if a snapshot would be unsafe. */
static void become_snapshot(uint32_t offset) {
  struct ijon_snapshot_order* order = &ijon_segment->control.snapshot;
  if (offset <= prefix_size) return;
  order->refusal = find_obstacle();
  if (order->refusal != IJON_REFUSAL_NONE || !ijon_save_prefix_feedback()) return;
  order->taken_at = prefix_size = offset;
  const pid_t self = getpid();
  for (pid_t copy = -1; copy != 0;) {
    kill(self, SIGSTOP);
    /* Only the server's SIGCONT asks for a copy, and the server sets `woken` first. */
    if (order->woken != self) continue;
    order->woken = 0;
    ijon_follow_to_cpu();
    copy = copy_process();
    if (copy > 0) order->copy = copy;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const uint32_t hits = ijon_restore_prefix_feedback();
  ijon_seek_input(offset);
  if (!order->taken_at) {
    order->skipped = offset;
    order->carried = hits;
  }
  ijon_await_cut();
}

void ijon_await_cut(void) {
  const struct ijon_snapshot_order* order = &ijon_segment->control.snapshot;
  if (order->into && !order->taken_at && !ijon_shim_varied)
    ijon_cut_input(order->cut, become_snapshot);
}
