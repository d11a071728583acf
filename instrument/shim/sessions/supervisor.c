#include "shim/sessions/supervisor.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "shim/base/segment.h"
#include "shim/delivery/channel.h"
#include "shim/faults/msan.h"
#include "shim/feedback/comparisons.h"
#include "shim/network/datagrams.h"
#include "shim/network/door.h"
#include "shim/network/outbound.h"
#include "shim/network/socket_files.h"
#include "shim/running/mode.h"
#include "shim/running/runs.h"
#include "shim/running/server.h"
#include "shim/sessions/base.h"
#include "shim/sessions/client.h"
#include "shim/sessions/freezer.h"
#include "shim/sessions/replies.h"
#include "shim/sessions/scratch.h"
#include "shim/sessions/templates.h"
#include "shim/supervision/calls.h"
#include "shim/supervision/family.h"
#include "shim/supervision/sleeps.h"
#include "shim/supervision/system.h"

static bool is_supervisor;

static const struct ijon_rule* const rules[] = {
    ijon_datagram_rules, /* first, so that it can be left out */
    ijon_door_rules,     ijon_stand_in_rules, ijon_outbound_rules,    ijon_family_rules,
    ijon_sleep_rules,    ijon_template_rules, ijon_socket_file_rules, NULL};

static void become_supervisor(void) {
  is_supervisor = true;
  /* Its own calls of `strcmp` are not the program's. */
  ijon_modes &= ~(uint32_t)IJON_MODE_COMPARE;
  /* A server may signal its whole process group. */
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  IJON_SYSTEM(prctl, PR_SET_TIMERSLACK, 1L);
  /* It keeps a file open for each of the server's threads. */
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  ijon_open_transcript(getenv("IJON_TRANSCRIPT"));
}

void ijon_supervise_server(void) {
  const char* socket = getenv("IJON_SOCKET");
  if (!socket) return;
  ijon_segment->control.traits |= IJON_TRAIT_SERVER;
  ijon_enter_shim();
  ijon_count_hits_by_message();
  ijon_enter_scratch();
  ijon_choose_socket(socket);
  IJON_SYSTEM(prctl, PR_SET_CHILD_SUBREAPER, 1L);
  /* Under this policy a thread that wakes another runs on until it blocks. That saves switches, and
   * makes the order in which the server's threads run more nearly the same each time. */
  IJON_SYSTEM(sched_setscheduler, 0, SCHED_BATCH, &(struct sched_param){0});
  const bool is_udp = socket[0] == 'u' && socket[1] == 'd';
  const pid_t program = ijon_fork_supervised(is_udp ? rules : rules + 1);
  if (program == 0) {
    ijon_follow_server();
    ijon_leave_shim();
    return;
  }
  become_supervisor();
  ijon_make_base(program);
  ijon_serve();
}

void ijon_follow_server(void) {
  const struct ijon_control* control = &ijon_segment->control;
  if ((control->traits & IJON_TRAIT_SERVER) && control->answer == 0)
    ijon_prepare_freezer(control->server);
}

/* ---- The channel and the run mode -------------------------------------------------------------
 */

static bool choose(void) { return is_supervisor; }

/* The client reads each message from the segment when it is due. */
static bool deliver(const uint8_t* input, size_t size) {
  (void)input, (void)size;
  ijon_reset_scratch();
  return true;
}

IJON_INTERNAL const struct ijon_channel ijon_socket_channel = {.choose = choose,
                                                               .deliver = deliver};

static bool start(pid_t* child) {
  if (!is_supervisor) return false;
  struct ijon_control* control = &ijon_segment->control;
  for (uint32_t number = 1; ijon_template_at(number); number++)
    if (!(control->snapshot.kept >> number & 1U)) ijon_end_template(number);
  if (ijon_is_base_stale()) {
    control->phase = IJON_PHASE_STARTING;
    ijon_renew_base();
    ijon_reset_scratch();
    ijon_restart_run();
  }
  *child = ijon_begin_session();
  /* Something has killed the base. ijond starts the server anew. */
  if (*child == 0) _exit(1);
  return true;
}

static bool wait_for_end(pid_t child, uint32_t* status) {
  (void)child;
  if (is_supervisor) *status = ijon_play_session();
  return is_supervisor;
}

static bool keeps(pid_t child) { return is_supervisor && ijon_is_template(child); }

IJON_INTERNAL const struct ijon_run_mode ijon_session_mode = {
    .start = start, .wait = wait_for_end, .keeps = keeps};
