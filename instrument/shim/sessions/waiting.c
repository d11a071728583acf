#include "shim/sessions/waiting.h"

#include <sys/poll.h>
#include <sys/wait.h>
#include <time.h>

#include "shim/sessions/replies.h"
#include "shim/sessions/tuning.h"
#include "shim/supervision/calls.h"
#include "shim/supervision/family.h"
#include "shim/supervision/system.h"

enum event { NOTHING, SERVER_GOES_ON, SERVER_MAY_REST };

static enum event attend(int64_t pause) {
  struct pollfd sources[] = {{ijon_call_descriptor(), POLLIN, 0},
                             {ijon_reply_descriptor(), POLLIN, 0}};
  struct timespec limit = {0, (long)pause};
  if (IJON_SYSTEM(ppoll, sources, IJON_COUNT(sources), &limit, NULL, 0L) <= 0) return NOTHING;
  if (sources[1].revents) ijon_take_replies();
  if (sources[0].revents & POLLIN) return ijon_serve_call() ? SERVER_GOES_ON : SERVER_MAY_REST;
  return sources[1].revents ? SERVER_MAY_REST : NOTHING;
}

bool ijon_attend(int64_t pause) { return attend(pause) != NOTHING; }

bool ijon_has_ended(pid_t child) {
  siginfo_t ending = {0};
  return waitid(P_PID, (id_t)child, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         ending.si_pid == child;
}

/* The pauses only say when to look again. What is seen does not depend on them. */
bool ijon_await_rest(pid_t watched, int64_t deadline) {
  int64_t pause = IJON_FIRST_PAUSE;
  for (int quiet_looks = 0;; quiet_looks++) {
    /* Setting a short timer costs more than most messages do, so at first the core is only lent. */
    const bool is_early = quiet_looks < IJON_YIELDS;
    if (is_early) syscall(SYS_sched_yield);
    const enum event event = attend(is_early ? 0 : pause);
    if (event != SERVER_GOES_ON && ijon_is_family_at_rest() && attend(0) == NOTHING)
      return !watched || !ijon_has_ended(watched);
    if ((watched && ijon_has_ended(watched)) ||
        (deadline != IJON_NO_DEADLINE && ijon_now() > deadline))
      return false;
    if (event != NOTHING) quiet_looks = -1;
    pause = is_early ? IJON_FIRST_PAUSE : pause < IJON_LONGEST_PAUSE ? 2 * pause : pause;
  }
}
