#include "shim/running/server.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/delivery/delivery.h"
#include "shim/delivery/private_files.h"
#include "shim/faults/msan.h"
#include "shim/faults/watch.h"
#include "shim/feedback/calls.h"
#include "shim/feedback/counters.h"
#include "shim/feedback/patches.h"
#include "shim/probes/units.h"
#include "shim/running/leftovers.h"
#include "shim/running/modes.h"
#include "shim/running/runs.h"
#include "shim/world/world.h"

/* As in a shell, an exit status of this plus N stands for death by signal N. */
enum { SIGNAL_STATUS_BASE = 128 };

static bool is_served;

bool ijon_is_served(void) { return is_served; }

/* For `ijonctl trace`. No run may leave text in a buffer, since it may end in a crash. */
static bool keep_output(void) {
  const char* path = getenv("IJON_KEEP_OUTPUT");
  const int file = path ? open(path, O_WRONLY | O_APPEND) : -1;
  if (file < 0) return false;
  dup2(file, STDOUT_FILENO);
  dup2(file, STDERR_FILENO);
  if (file > STDERR_FILENO) close(file);
  setvbuf(stdout, NULL, _IONBF, 0);
  return true;
}

/* ijond collects stderr while the program starts, to explain a failure there. It has no use for
 * what the runs print. */
static void silence_errors(void) {
  const int nowhere = open("/dev/null", O_WRONLY);
  if (nowhere < 0 || nowhere == STDERR_FILENO) return;
  dup2(nowhere, STDERR_FILENO);
  close(nowhere);
}

/* Starts a child for the next input. Returns true in the child at once, and false in the server
 * when the child has ended. */
static bool run_child(void) {
  struct ijon_control* control = &ijon_segment->control;
  ijon_begin_run(false);
  const pid_t child = ijon_start_child();
  if (child == 0) return true;
  if (child < 0) ijon_give_up(IJON_TROUBLE_FORK);
  const uint32_t status = ijon_wait_for_child(child);
  control->child = 0;
  ijon_end_leftovers(ijon_is_child_kept);
  /* If the child wrote over the segment, no result can be reported there. The server's own exit
   * status then tells ijond how the child ended. */
  if (ijon_segment->log.magic != IJON_MAGIC)
    _exit(WIFSIGNALED(status) ? SIGNAL_STATUS_BASE + WTERMSIG(status) : 1);
  /* A persistent child may have exited between two runs, and then there is no run to end. */
  if (control->phase == IJON_PHASE_IDLE)
    ijon_clear_counters();
  else
    ijon_end_run(status);
  ijon_apply_patches();
  return false;
}

void ijon_serve(void) {
  /* A server that started early has yet to see what the program has done to stderr since. */
  if (is_served && (ijon_modes & IJON_MODE_EARLY) && !ijon_is_persistent) ijon_watch_faults();
  if (!ijon_segment || is_served || ijon_segment->control.server != getpid()) return;
  ijon_enter_shim();
  if (ijon_thread_count() > (ijon_has_thread_sanitizer() ? 2U : 1U))
    ijon_segment->control.traits |= IJON_TRAIT_THREADS;
  ijon_prepare_delivery();
  ijon_keep_private_files();
  ijon_keep_world();
  ijon_prepare_patches();
  ijon_watch_faults();
  ijon_adopt_leftovers();
  ijon_prepare_modes();
  ijon_keep_initial_state();
  ijon_clear_counters();
  /* Every child would otherwise inherit the buffered output, and print it again. */
  fflush(NULL);
  if (!(ijon_modes & IJON_MODE_DIAGNOSE) && !keep_output()) silence_errors();
  /* If the program ignores SIGCHLD or reaps children in a handler, we would miss their status. So
   * the server uses the default action, and each child gets the program's back. */
  struct sigaction chosen;
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &chosen);
  is_served = true;
  ijon_answer(1);
  while (!run_child()) continue;
  /* When ijond dies, our process group is killed. The child may leave that group, so it is also
   * made to die with the server. */
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (chosen.sa_handler != SIG_DFL) sigaction(SIGCHLD, &chosen, NULL);
  ijon_enter_child();
  ijon_leave_shim();
}
