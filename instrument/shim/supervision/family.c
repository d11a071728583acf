#include "shim/supervision/family.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "shim/supervision/system.h"

enum {
  MOST_PROCESSES = 256,
  STAT_BYTES = 512,
  CHILDREN_BYTES = 4096,
  /* In /proc/PID/stat, the fields from the state to the number of threads. */
  FIELDS_TO_THREAD_COUNT = 17
};

static struct process {
  pid_t id;
  bool is_helper;
  size_t listed_threads;
  size_t reported_threads;
} processes[MOST_PROCESSES];
static size_t process_count;

static struct thread {
  pid_t id;
  struct process* process;
  int stat;
  char state;
} threads[IJON_MOST_THREADS];
static size_t thread_count;

static bool (*is_left_out)(pid_t process);
static bool has_forked;

static long note_fork(const struct ijon_call* call) {
  (void)call;
  has_forked = true;
  return IJON_PROCEED;
}

const struct ijon_rule ijon_family_rules[] = {
    /* The kernel ignores CLONE_DETACHED, so it can mark the shim's own forks. */
    {SYS_clone, note_fork, .condition = IJON_UNLESS_ANY_BIT,
     .value = CLONE_THREAD | CLONE_DETACHED},
    /* A filter cannot see the flags of this call. libc then uses the one above. */
    {SYS_clone3, .error = ENOSYS},
#ifdef SYS_fork
    {SYS_fork, note_fork, .condition = IJON_ALWAYS},
    {SYS_vfork, note_fork, .condition = IJON_ALWAYS},
#endif
    {SYS_setsid, .error = 0},
    {SYS_setpgid, .error = 0},
    {SYS_prctl, .condition = IJON_IF_EQUAL, .value = PR_SET_DUMPABLE},
    {0}};

static struct thread* find_thread(pid_t id) {
  for (size_t index = 0; index < thread_count; index++)
    if (threads[index].id == id) return &threads[index];
  return NULL;
}

static bool add_thread(struct process* process, pid_t id) {
  if (thread_count == IJON_MOST_THREADS || find_thread(id)) return false;
  const int stat = ijon_open_path("/proc/%d/task/%d/stat", process->id, id);
  if (stat < 0) return false;
  threads[thread_count++] = (struct thread){id, process, stat, 'R'};
  process->listed_threads++;
  return true;
}

static void remove_thread(size_t index) {
  close(threads[index].stat);
  threads[index].process->listed_threads--;
  memmove(&threads[index], &threads[index + 1], (--thread_count - index) * sizeof *threads);
}

static bool add_process(pid_t id) {
  if (is_left_out(id)) return false;
  /* A place is free once its process has ended. */
  size_t index = 0;
  while (index < process_count && processes[index].listed_threads > 0) index++;
  if (index == MOST_PROCESSES) return false;
  processes[index] = (struct process){.id = id};
  if (!add_thread(&processes[index], id)) return false;
  if (index == process_count) process_count++;
  return true;
}

void ijon_add_to_family(pid_t process) { add_process(process); }

void ijon_found_family(pid_t process, bool (*is_outside)(pid_t process)) {
  is_left_out = is_outside;
  if (!add_process(process)) ijon_reject_server("cannot be watched, since /proc does not show it");
}

void ijon_keep_helpers(pid_t except) {
  for (size_t index = 0; index < process_count; index++)
    processes[index].is_helper = processes[index].id != except;
}

void ijon_forget_all_but_helpers(void) {
  for (size_t index = thread_count; index-- > 0;)
    if (!threads[index].process->is_helper) remove_thread(index);
  has_forked = false;
}

static bool add_children(pid_t process, pid_t thread) {
  char text[CHILDREN_BYTES];
  ijon_take_text(ijon_open_path("/proc/%d/task/%d/children", process, thread), text, sizeof text);
  bool has_added = false;
  char* rest = text;
  for (long child; (child = strtol(rest, &rest, 10)) > 0;) has_added |= add_process((pid_t)child);
  return has_added;
}

static bool add_threads(struct process* process) {
  struct ijon_listing listing = {.folder = ijon_open_path("/proc/%d/task", process->id)};
  bool has_added = false;
  for (const char* name; (name = ijon_next_entry(&listing));)
    has_added |= add_thread(process, (pid_t)strtol(name, NULL, 10));
  close(listing.folder);
  return has_added;
}

static bool add_newcomers(void) {
  bool has_added = false;
  for (size_t index = 0; index < process_count; index++) {
    struct process* process = &processes[index];
    if (process->listed_threads > 0 && process->listed_threads != process->reported_threads)
      has_added |= add_threads(process);
  }
  if (!has_forked) return has_added;
  for (size_t index = 0; index < thread_count; index++)
    has_added |= add_children(threads[index].process->id, threads[index].id);
  return add_children(getpid(), getpid()) || has_added;
}

/* Returns false if the thread is gone. */
static bool read_state(struct thread* thread) {
  char text[STAT_BYTES];
  const ssize_t size = pread(thread->stat, text, sizeof text - 1, 0);
  text[size > 0 ? size : 0] = '\0';
  /* The thread's name, in brackets, may hold anything. */
  const char* field = strrchr(text, ')');
  if (!field) return false;
  field += 2;
  thread->state = *field;
  for (int spaces = 0; *field && spaces < FIELDS_TO_THREAD_COUNT; field++) spaces += *field == ' ';
  thread->process->reported_threads = strtoul(field, NULL, 10);
  return true;
}

static bool is_each_thread_blocked(void) {
  /* The newest is the most likely to be running. */
  for (size_t index = thread_count; index-- > 0;) {
    if (!read_state(&threads[index]))
      remove_thread(index);
    else if (!strchr("STtZ", threads[index].state))
      return false;
  }
  return true;
}

static int64_t processor_time(void) {
  /* The kernel's name for the precise clock of a process, as clock_getcpuclockid makes it. */
  enum { KIND_BITS = 3, PRECISE = 2 };
  int64_t time = 0;
  for (size_t index = 0; index < process_count; index++) {
    if (processes[index].listed_threads > 0)
      time += ijon_read_clock((clockid_t)(~(unsigned)processes[index].id << KIND_BITS | PRECISE));
  }
  return time;
}

/* The threads are looked at in turn, so one might wake another that has been looked at, and then
 * block in time. But it would have used the processor to do that. */
bool ijon_is_family_at_rest(void) {
  int64_t time;
  do {
    time = processor_time();
    if (!is_each_thread_blocked()) return false;
  } while (add_newcomers());
  if (processor_time() != time) return false;
  has_forked = false;
  return true;
}

bool ijon_is_in_helper(pid_t thread) {
  const struct thread* found = find_thread(thread);
  return found && found->process->is_helper;
}

size_t ijon_count_processes_but_helpers(void) {
  size_t count = 0;
  for (size_t index = 0; index < process_count; index++)
    count += processes[index].listed_threads > 0 && !processes[index].is_helper;
  return count;
}

pid_t ijon_process_of(pid_t thread) {
  const struct thread* found = find_thread(thread);
  if (!found && thread_count > 0) found = &threads[thread_count - 1];
  return found ? found->process->id : 0;
}

size_t ijon_list_threads(pid_t process, pid_t list[IJON_MOST_THREADS]) {
  size_t count = 0;
  for (size_t index = 0; index < thread_count; index++)
    if (threads[index].process->id == process && threads[index].state != 'Z')
      list[count++] = threads[index].id;
  return count;
}
