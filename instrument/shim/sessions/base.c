#include "shim/sessions/base.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "shim/base/segment.h"
#include "shim/network/door.h"
#include "shim/sessions/scratch.h"
#include "shim/sessions/templates.h"
#include "shim/sessions/tuning.h"
#include "shim/sessions/waiting.h"
#include "shim/supervision/family.h"
#include "shim/supervision/sleeps.h"

enum { LIST_BYTES = 512, ENDING_BYTES = 64 };

/* The process from which the first base was made. It stays, frozen, since its parent may be
 * watching it. */
static pid_t original;
static int64_t renewal_time;
static int64_t life = IJON_TEMPLATE_LIFE;

static bool is_outside_family(pid_t process) {
  return process == original || ijon_is_template(process);
}

/* Returns whether the chosen socket is among those that the server has bound, and lists the rest.
 */
static bool list_sockets(char list[LIST_BYTES]) {
  bool has_chosen = false;
  const struct ijon_stand_in* stand_in;
  list[0] = '\0';
  for (size_t index = 0; (stand_in = ijon_stand_in_at(index)); index++) {
    char name[LIST_BYTES];
    ijon_spell_address(&stand_in->address, stand_in->is_udp, name, sizeof name);
    has_chosen |= stand_in->is_chosen;
    const size_t used = strlen(list);
    if (!stand_in->is_chosen && !strstr(list, name))
      snprintf(list + used, LIST_BYTES - used, "%s%s", used ? ", " : "", name);
  }
  return has_chosen;
}

static _Noreturn void reject_ended(int status) {
  char ending[ENDING_BYTES];
  char others[LIST_BYTES];
  if (WIFEXITED(status))
    snprintf(ending, sizeof ending, "exit status %d", WEXITSTATUS(status));
  else
    snprintf(ending, sizeof ending, "signal %d", WTERMSIG(status));
  const bool has_chosen = list_sockets(others);
  ijon_reject_server(
      "ended with %s before it %s %s%s%s; check that it runs by hand with these arguments, as this "
      "user and in the foreground, and that it needs no connection of its own to start",
      ending, has_chosen ? "took a client on" : "listened on", ijon_chosen_socket(),
      *others && !has_chosen ? ", though it had bound " : "", has_chosen ? "" : others);
}

/* Returns if the server may still get ready. */
static void check_progress(int64_t time, bool is_at_rest) {
  char others[LIST_BYTES];
  const char* chosen = ijon_chosen_socket();
  const bool has_chosen = list_sockets(others);
  const bool is_elsewhere = !has_chosen && *others;
  if (time < (is_elsewhere && is_at_rest ? IJON_WRONG_SOCKET_LIMIT : IJON_START_LIMIT)) return;
  if (is_elsewhere) {
    ijon_reject_server("listens on %s, but not on %s; name its socket with --socket", others,
                       chosen);
  }
  if (!has_chosen) {
    ijon_reject_server(
        "never listens on %s; give it the arguments with which it opens that socket itself, and "
        "not from inetd or systemd",
        chosen);
  }
  if (!ijon_door()) {
    ijon_reject_server(
        "has bound %s, but never takes a client there; it may be waiting for a connection of its "
        "own, which --socket does not allow",
        chosen);
  }
  ijon_reject_server(
      "never waits: one of its threads is always running; turn off any busy polling");
}

static void await_readiness(pid_t program) {
  int64_t start = ijon_now();
  for (int last_status = 0;; ijon_attend(IJON_START_PAUSE)) {
    const bool is_at_rest = ijon_await_rest(0, ijon_now() + IJON_START_PAUSE);
    if (is_at_rest && ijon_who_answered()) return;
    /* A server that goes into the background is our child too, once its parent has ended. */
    int status;
    pid_t ended;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
      if (ended == program || status != 0) last_status = status;
    if (ended < 0) reject_ended(last_status);
    check_progress(ijon_now() - start, is_at_rest);
  }
}

void ijon_make_base(pid_t program) {
  ijon_found_family(program, is_outside_family);
  await_readiness(program);
  const pid_t server = ijon_process_of(ijon_who_answered());
  ijon_keep_helpers(server);
  ijon_keep_stand_ins();
  ijon_hold_sleeps();
  if (!ijon_freeze(server, 0)) {
    ijon_reject_server(
        "cannot be copied for each run: it has cancelled a thread while it started, or the "
        "program that takes its clients was not built with ijon-cc");
  }
  original = server;
  ijon_keep_scratch();
  /* A server does some things only in the first round of its loop, which the knock has cut short.
   */
  ijon_renew_base();
  ijon_keep_scratch();
}

bool ijon_is_base_stale(void) { return ijon_now() > renewal_time; }

/* The copy finds nobody at the door, goes round its loop and waits. Then it is called back. */
static bool bring_back(pid_t copy) {
  const int64_t deadline = ijon_now() + IJON_RENEWAL_LIMIT;
  if (!ijon_await_rest(copy, deadline)) return false;
  ijon_knock();
  for (int wakings = 0; ijon_await_rest(copy, deadline); wakings++) {
    if (ijon_who_answered()) return ijon_count_processes_but_helpers() == 1;
    if (wakings == IJON_MOST_WAKINGS || !ijon_wake_sleepers()) break;
  }
  return false;
}

void ijon_renew_base(void) {
  for (uint32_t number = 1; ijon_template_at(number); number++) ijon_end_template(number);
  ijon_clear_door();
  uint32_t hits;
  const pid_t copy = ijon_copy_template(0, &hits);
  if (!copy) return;
  const bool is_renewed = bring_back(copy) && ijon_freeze(copy, 0);
  ijon_end_child(copy);
  life = is_renewed ? IJON_TEMPLATE_LIFE : 2 * life;
  renewal_time = ijon_now() + life;
}
