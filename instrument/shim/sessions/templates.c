#include "shim/sessions/templates.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/network/door.h"
#include "shim/sessions/freezer.h"
#include "shim/sessions/tuning.h"
#include "shim/sessions/waiting.h"
#include "shim/supervision/calls.h"
#include "shim/supervision/family.h"

enum { CALL_TEXT_BYTES = 256 };

static struct ijon_template templates[IJON_MOST_SNAPSHOTS + 1];

/* What the server has reported in the freezing or copying that is under way. */
static struct {
  struct ijon_call freezing;
  struct ijon_template made;
  const struct ijon_template* copied;
  pid_t copy;
  uint32_t hits;
} step;

struct ijon_template* ijon_template_at(uint32_t number) {
  return number < IJON_COUNT(templates) ? &templates[number] : NULL;
}

static struct ijon_template* template_of(pid_t process) {
  for (size_t number = 0; number < IJON_COUNT(templates); number++)
    if (templates[number].process == process) return &templates[number];
  return NULL;
}

bool ijon_is_template(pid_t process) { return template_of(process) != NULL; }

static long serve_report(const struct ijon_call* call) {
  const uintptr_t value = call->arguments[2];
  switch ((enum ijon_report)call->arguments[1]) {
    case IJON_REPORT_FREEZING: step.freezing = *call; return IJON_TAKEN;
    case IJON_REPORT_TEMPLATE: {
      struct ijon_template* known = template_of(call->thread);
      struct ijon_template* template = known ? known : &step.made;
      template->process = call->thread;
      template->call = call->id;
      template->is_waiting = true;
      return IJON_TAKEN;
    }
    case IJON_REPORT_COPY: {
      const struct ijon_connection_numbers* connection = &step.copied->connection;
      if (connection->count > 0)
        ijon_install_client(call, connection->numbers, connection->flags, connection->count);
      step.copy = call->thread;
      step.hits = (uint32_t)value;
      return 0;
    }
    case IJON_REPORT_FAILURE: errno = (int)value; ijon_give_up(IJON_TROUBLE_FORK);
  }
  return -EINVAL;
}

const struct ijon_rule ijon_template_rules[] = {
    {SYS_getpriority, serve_report, .condition = IJON_IF_EQUAL, .value = IJON_OWN_CALL}, {0}};

static void send_role(pid_t process, pid_t thread, enum ijon_role role) {
  /* The number of the call, its six arguments, the stack pointer and the instruction pointer. */
  char text[CALL_TEXT_BYTES];
  ijon_take_text(ijon_open_path("/proc/%d/task/%d/syscall", process, thread), text, sizeof text);
  char* rest = text;
  const long number = strtol(rest, &rest, 10);
  const bool is_in_call = rest != text && number != SYS_restart_syscall;
  uintptr_t words[IJON_CALL_ARGUMENTS + 2];
  for (size_t index = 0; index < IJON_COUNT(words); index++)
    words[index] = (uintptr_t)strtoull(rest, &rest, 16);
  siginfo_t signal = {.si_signo = IJON_FREEZE_SIGNAL, .si_code = SI_QUEUE};
  signal.si_errno = is_in_call ? (int)number : -1;
  signal.si_uid = role;
  signal.si_value.sival_ptr = (void*)words[0];
  signal.si_pid = ijon_place_mark(words[IJON_CALL_ARGUMENTS], words[IJON_CALL_ARGUMENTS + 1]);
  IJON_SYSTEM(rt_tgsigqueueinfo, process, thread, IJON_FREEZE_SIGNAL, &signal);
}

/* A thread that blocks the signal, as a sanitizer's own does, is missing from the copies. */
static bool park_threads(pid_t process, uint32_t number, int64_t deadline) {
  pid_t threads[IJON_MOST_THREADS];
  const size_t count = ijon_list_threads(process, threads);
  if (count == 0) return false;
  send_role(process, threads[0], number == 0 ? IJON_ROLE_FORK_BASE : IJON_ROLE_FORK_SNAPSHOT);
  ijon_await_rest(0, deadline);
  if (!step.freezing.thread) return false;
  for (size_t index = 1; index < count; index++) send_role(process, threads[index], IJON_ROLE_PARK);
  if (count > 1) ijon_await_rest(0, deadline);
  return true;
}

bool ijon_freeze(pid_t process, uint32_t number) {
  static struct ijon_repairs repairs;
  const int64_t deadline = ijon_now() + IJON_START_LIMIT;
  memset(&step, 0, sizeof step);
  if (!park_threads(process, number, deadline)) return false;
  const struct ijon_call* call = &step.freezing;
  ijon_survey_descriptors(call->thread, &repairs, &step.made.connection);
  ijon_poke(call->thread, call->arguments[2], &repairs,
            offsetof(struct ijon_repairs, items) + repairs.count * sizeof *repairs.items);
  if (!ijon_answer_call(call->id, 0)) return false;
  while (!step.made.process) {
    if (!ijon_attend(IJON_REPORT_PAUSE) && ijon_now() > deadline) return false;
  }
  ijon_end_template(number);
  templates[number] = step.made;
  return true;
}

uint32_t ijon_end_child(pid_t child) {
  kill(child, SIGKILL);
  return ijon_wait_for(child, 0);
}

void ijon_end_template(uint32_t number) {
  if (templates[number].process) ijon_end_child(templates[number].process);
  templates[number] = (struct ijon_template){0};
}

pid_t ijon_copy_template(uint32_t number, uint32_t* hits) {
  struct ijon_template* template = &templates[number];
  step.copied = template;
  step.copy = 0;
  for (bool has_asked = false; template->process && !step.copy;) {
    if (!has_asked && template->is_waiting) {
      template->is_waiting = false;
      has_asked = ijon_answer_call(template->call, 0);
    }
    if (!ijon_attend(IJON_REPORT_PAUSE) && ijon_has_ended(template->process))
      ijon_end_template(number);
  }
  ijon_forget_all_but_helpers();
  if (step.copy) ijon_add_to_family(step.copy);
  *hits = step.hits;
  return step.copy;
}
