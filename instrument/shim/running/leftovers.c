#include "shim/running/leftovers.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  /* Children that are listed at a time. */
  MOST_LISTED = 256,
  /* In the kernel's list: a process id of up to seven digits, and a space. */
  BYTES_PER_CHILD = 8,
  /* Children that a persistent child may gain before it is replaced. A few are normal, as when the
   * program starts a helper at its first input. */
  TOLERATED = 8
};

/* The processes that the program started while it initialised. Its runs may need them. */
static pid_t helpers[MOST_LISTED];
static size_t helper_count;

static size_t list_children(pid_t* children) {
  siginfo_t information;
  if (waitid(P_ALL, 0, &information, WEXITED | WNOHANG | WNOWAIT) != 0) return 0;
  char text[MOST_LISTED * BYTES_PER_CHILD];
  const int file = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const ssize_t size = read(file, text, sizeof text - 1);
  close(file);
  text[size > 0 ? size : 0] = '\0';
  size_t count = 0;
  for (char* rest = text; count < MOST_LISTED;) {
    const long child = strtol(rest, &rest, 10);
    /* A number with no space after it was cut short. */
    if (child <= 0 || *rest != ' ') break;
    children[count++] = (pid_t)child;
  }
  return count;
}

void ijon_adopt_leftovers(void) {
  helper_count = list_children(helpers);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool is_helper(pid_t child) {
  for (size_t index = 0; index < helper_count; index++)
    if (helpers[index] == child) return true;
  return false;
}

void ijon_end_leftovers(bool (*is_kept)(pid_t child)) {
  /* When a process ends, its children become ours. So repeat until none is left. */
  for (bool ended_any = true; ended_any;) {
    pid_t children[MOST_LISTED];
    const size_t count = list_children(children);
    ended_any = false;
    for (size_t index = 0; index < count; index++) {
      const pid_t child = children[index];
      if (is_helper(child) || is_kept(child) || kill(child, SIGKILL) != 0) continue;
      waitpid(child, NULL, 0);
      ended_any = true;
    }
  }
}

bool ijon_gathers_children(void) {
  static size_t allowed;
  pid_t children[MOST_LISTED];
  const size_t count = list_children(children);
  if (!allowed) {
    allowed = count + TOLERATED;
    /* Adopt orphaned grandchildren, so that they are counted too. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
  }
  return count > allowed;
}
