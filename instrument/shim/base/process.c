#include "shim/base/process.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/base/segment.h"

void __tsan_init(void) __attribute__((weak));

bool ijon_is_persistent;
bool ijon_is_reused;

static int32_t pinned_cpu = -1;

size_t ijon_thread_count(void) {
  /* /proc/self/task has a subfolder for each thread, and a folder's link count is two plus the
   * number of its subfolders. */
  struct stat tasks;
  return !__libc_single_threaded && stat("/proc/self/task", &tasks) == 0 ? tasks.st_nlink - 2 : 1;
}

bool ijon_has_thread_sanitizer(void) { return __tsan_init != NULL; }

uint32_t ijon_wait_for(pid_t child, int options) {
  int status = 0;
  while (waitpid(child, &status, options) < 0 && errno == EINTR) continue;
  return (uint32_t)status;
}

_Noreturn void ijon_end_like(int status) {
  if (WIFSIGNALED(status)) {
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

uint64_t ijon_peak_memory(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return (uint64_t)usage.ru_maxrss * 1024;
}

void ijon_follow_to_cpu(void) {
  const int32_t cpu = ijon_segment->control.cpu;
  if (cpu == pinned_cpu || cpu < 0) return;
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET((size_t)cpu, &set);
  sched_setaffinity(0, sizeof set, &set);
  pinned_cpu = cpu;
}
