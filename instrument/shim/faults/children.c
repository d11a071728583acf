#include "shim/faults/children.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shim/base/guarded.h"
#include "shim/base/process.h"
#include "shim/base/stand_ins.h"
#include "shim/faults/report.h"
#include "shim/faults/signals.h"

enum { SLOTS = 4096 };

/* The watched children, each in the slot that its id selects. It is shared with them, and is mapped
 * at the program's first fork, since each mapping makes the fork server slower. */
static pid_t* watched;

static pid_t* slot_of(pid_t child) { return &watched[(unsigned)child % SLOTS]; }

static bool release(pid_t child) {
  return watched && child > 0 &&
         __atomic_compare_exchange_n(slot_of(child), &child, 0, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

bool ijon_set_status_watched(bool is_watched) {
  if (!watched) return false;
  const bool was_watched = release(getpid());
  if (is_watched) *slot_of(getpid()) = getpid();
  return was_watched;
}

/* `number` is the signal that has ended it, or 0. */
static void see_end(pid_t child, int number) {
  if (release(child) && ijon_is_fatal_signal(number)) ijon_claim_fault(IJON_CAUSE_SIGNAL, number);
}

static void see_information(const siginfo_t* information) {
  const int code = information->si_code;
  if (code == CLD_KILLED || code == CLD_DUMPED)
    see_end(information->si_pid, information->si_status);
  if (code == CLD_EXITED) see_end(information->si_pid, 0);
}

static pid_t pass_on(pid_t child, int status, int* wanted_status) {
  if (child <= 0) return child;
  if (WIFSIGNALED(status)) see_end(child, WTERMSIG(status));
  if (WIFEXITED(status)) see_end(child, 0);
  if (wanted_status) *wanted_status = status;
  return child;
}

/* libc's second name for waitpid. Unlike the system call, it lets a thread be cancelled. */
pid_t libc_waitpid(pid_t child, int* status, int options) __asm__("__waitpid");

static pid_t plain_wait(int* status) { return libc_waitpid(-1, status, 0); }
static pid_t plain_wait4(pid_t child, int* status, int options, struct rusage* usage) {
  return wait4(child, status, options, usage);
}
static pid_t plain_wait3(int* status, int options, struct rusage* usage) {
  return wait4(-1, status, options, usage);
}
static int plain_waitid(idtype_t kind, id_t child, siginfo_t* information, int options) {
  return waitid(kind, child, information, options);
}
IJON_STAND_IN(wait, 9, plain_wait);
IJON_STAND_IN(waitpid, 12, libc_waitpid);
IJON_STAND_IN(wait3, 10, plain_wait3);
IJON_STAND_IN(wait4, 10, plain_wait4);
IJON_STAND_IN(waitid, 11, plain_waitid);

static pid_t own_wait(int* wanted_status) {
  int status = 0;
  const pid_t ended = next_wait(&status);
  return pass_on(ended, status, wanted_status);
}

static pid_t own_waitpid(pid_t child, int* wanted_status, int options) {
  int status = 0;
  const pid_t ended = next_waitpid(child, &status, options);
  return pass_on(ended, status, wanted_status);
}

static pid_t own_wait3(int* wanted_status, int options, struct rusage* usage) {
  int status = 0;
  const pid_t ended = next_wait3(&status, options, usage);
  return pass_on(ended, status, wanted_status);
}

static pid_t own_wait4(pid_t child, int* wanted_status, int options, struct rusage* usage) {
  int status = 0;
  const pid_t ended = next_wait4(child, &status, options, usage);
  return pass_on(ended, status, wanted_status);
}

static int own_waitid(idtype_t kind, id_t child, siginfo_t* wanted_information, int options) {
  siginfo_t own_information = {0};
  siginfo_t* information = wanted_information ? wanted_information : &own_information;
  const int result = next_waitid(kind, child, information, options);
  if (result == 0) see_information(information);
  return result;
}

void ijon_connect_wait_functions(void) {
  IJON_CONNECT(wait);
  IJON_CONNECT(waitpid);
  IJON_CONNECT(wait3);
  IJON_CONNECT(wait4);
  IJON_CONNECT(waitid);
}

void ijon_check_children(void) {
  if (!watched) return;
  const int saved_errno = errno;
  siginfo_t information = {0};
  const int peek = WEXITED | WNOHANG | WNOWAIT;
  const bool has_any_ended = waitid(P_ALL, 0, &information, peek) == 0 && information.si_pid != 0;
  for (size_t index = 0; has_any_ended && index < SLOTS; index++) {
    const pid_t child = watched[index];
    if (child > 0 && waitid(P_PID, (id_t)child, &information, peek) == 0)
      see_information(&information);
  }
  errno = saved_errno;
}

static void prepare_fork(void) {
  if (!watched && !ijon_is_own_fork)
    watched = ijon_map_guarded(SLOTS * sizeof *watched, MAP_SHARED);
}

static void enter_child(void) { ijon_set_status_watched(!ijon_is_own_fork); }

void ijon_watch_children(void) { pthread_atfork(prepare_fork, NULL, enter_child); }
