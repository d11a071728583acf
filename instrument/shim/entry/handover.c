#include "shim/entry/handover.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "libfuzzer.h"
#include "shim/base/guarded.h"
#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/entry/harness.h"
#include "shim/faults/by_hand.h"
#include "shim/faults/msan.h"

enum {
  /* "ijond", the switch, the program, its folder and the count of its arguments. */
  LEADING_WORDS = 5,
  /* More than the kernel lets a command line have. */
  MOST_WORD_BYTES = 1 << 23,
  /* What the writer of a pipe on stdin may take to begin. */
  STDIN_MILLISECONDS = 1000
};

IJON_OPTIONAL ijon_test_function LLVMFuzzerTestOneInput;

/* A static program has no dynamic section. */
#pragma weak _DYNAMIC
extern const char __ehdr_start[] __attribute__((weak, visibility("hidden")));

/* How the program was started. They are copies, since LLVMFuzzerInitialize may change both. */
static char* first_folder;
static char** first_arguments;
static int first_argument_count;

/* What the program's set-up leaves of the command line. The set-up runs in a child, so that the
 * timers, limits or root folder that it sets do not reach ijond. */
static struct {
  int count; /* 0 until the child has come to hand over */
  char folder[PATH_MAX];
  char words[MOST_WORD_BYTES];
}* wanted;
static struct stat first_root;
static bool lacks_daemon;

static bool sets(const char* word, const char* flag) {
  const size_t length = strlen(flag);
  return word[0] == '-' && strncmp(word + 1, flag, length) == 0 && word[1 + length] == '=';
}

static bool is_libfuzzer_flag(const char* word) {
#define NAME(name, ...) #name,
#define ONLY_NAME(name) #name,
  static const char* const names[] = {IJON_EACH_LIBFUZZER_FLAG(NAME, NAME, ONLY_NAME)};
  for (size_t index = 0; index < sizeof names / sizeof *names; index++)
    if (sets(word, names[index])) return true;
  return strcmp(word, "-help") == 0;
}

static bool has_input_on_stdin(void) {
  static int answer = -1;
  if (answer >= 0) return answer;
  struct stat status = {0};
  struct pollfd input = {STDIN_FILENO, POLLIN, 0};
  fstat(STDIN_FILENO, &status);
  answer = S_ISREG(status.st_mode) ||
           (S_ISFIFO(status.st_mode) && poll(&input, 1, STDIN_MILLISECONDS) > 0 &&
            (input.revents & POLLIN));
  return answer;
}

/* What in the command line needs ijond, or null. */
static const char* find_need(int argument_count, char** arguments) {
  bool has_folders = false;
  bool has_files = false;
  for (int index = 1; index < argument_count; index++) {
    struct stat status = {0};
    if (is_libfuzzer_flag(arguments[index])) return arguments[index];
    if (arguments[index][0] == '-') continue;
    const bool is_folder = stat(arguments[index], &status) == 0 && S_ISDIR(status.st_mode);
    has_folders |= is_folder;
    has_files |= !is_folder;
  }
  if (has_files || ijon_is_strict()) return NULL;
  return has_folders || !has_input_on_stdin() ? "fuzzing" : NULL;
}

static bool asks_only_for_replay(int argument_count, char** arguments) {
  bool is_replay = false;
  for (int index = 1; index < argument_count; index++) {
    const char* word = arguments[index];
    if (sets(word, "merge") || sets(word, "set_cover_merge") || sets(word, "minimize_crash"))
      return false;
    struct stat status = {0};
    if (strcmp(word, "-runs=0") == 0 || (stat(word, &status) == 0 && S_ISREG(status.st_mode)))
      is_replay = true;
  }
  return is_replay;
}

/* The folders, separated by colons, that the link has recorded in the program. The wrappers add
 * their own to them. */
static const char* run_path(void) {
  uintptr_t strings = 0;
  const ElfW(Dyn)* path = NULL;
  for (const ElfW(Dyn)* entry = _DYNAMIC; entry && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    if (entry->d_tag == DT_RUNPATH || entry->d_tag == DT_RPATH) path = entry;
  }
  if (!path) return "";
  /* On some processors the loader leaves this address relative to the program's start. */
  if (strings < (uintptr_t)__ehdr_start) strings += (uintptr_t)__ehdr_start;
  return (const char*)(strings + path->d_un.d_val);
}

/* Returns only if there is none that can be run. */
static void become_daemon(char** words) {
  for (const char* folder = run_path(); *folder != '\0';) {
    const size_t length = strcspn(folder, ":");
    char program[PATH_MAX];
    snprintf(program, sizeof program, "%.*s/ijond", (int)length, folder);
    if (folder[0] == '/') execv(program, words);
    folder += length + (folder[length] == ':');
  }
  execvp("ijond", words);
}

/* Returns only if the harness is to replay the inputs itself. */
static void start_daemon(const char* need, int argument_count, char** arguments) {
  char count[sizeof "-2147483648"];
  snprintf(count, sizeof count, "%d", first_argument_count);
  char** words =
      (char**)calloc((size_t)LEADING_WORDS + first_argument_count + argument_count, sizeof *words);
  if (!words) abort();
  char** next = words;
  *next++ = "ijond";
  *next++ = IJON_LIBFUZZER_SWITCH;
  *next++ = (char*)getauxval(AT_EXECFN);
  *next++ = first_folder ? first_folder : "/";
  *next++ = count;
  for (int index = 0; index < first_argument_count; index++) *next++ = first_arguments[index];
  for (int index = 1; index < argument_count; index++) *next++ = arguments[index];
  fflush(NULL);
  /* Timers outlast an exec. */
  for (int timer = ITIMER_REAL; timer <= ITIMER_PROF; timer++)
    setitimer((__itimer_which_t)timer, &(struct itimerval){0}, NULL);
  become_daemon(words);
  const int error = errno;
  free((void*)words);

  fprintf(stderr,
          "%s: %s needs ijond, which cannot be run from beside the ijon-cc that linked this "
          "program, nor from PATH (%s). Install ijon, or add its folder to PATH.\n",
          program_invocation_name, need, strerror(error));
  if (!asks_only_for_replay(argument_count, arguments)) _exit(1);
  fputs("The inputs are run all the same, without the flags.\n", stderr);
}

static _Noreturn void tell_parent(int argument_count, char** arguments) {
  struct stat root = {0};
  stat("/", &root);
  const bool has_same_root = root.st_dev == first_root.st_dev && root.st_ino == first_root.st_ino;
  if (!has_same_root || !getcwd(wanted->folder, sizeof wanted->folder)) wanted->folder[0] = '\0';
  char* next = wanted->words;
  for (int index = 0; index < argument_count; index++) {
    const size_t size = strlen(arguments[index]) + 1;
    memcpy(next, arguments[index], size);
    next += size;
  }
  wanted->count = argument_count;
  fflush(NULL);
  _exit(0);
}

void ijon_hand_over(int argument_count, char** arguments) {
  const char* need = lacks_daemon ? NULL : find_need(argument_count, arguments);
  if (!need) return;
  if (wanted) tell_parent(argument_count, arguments);
  start_daemon(need, argument_count, arguments);
}

/* Returns in the child. It returns in the parent too if there is no ijond and no need of one. */
static void set_up_in_child(void) {
  stat("/", &first_root);
  wanted = ijon_map_guarded(sizeof *wanted, MAP_SHARED);
  /* If SIGCHLD were ignored, the child's status would be lost. */
  signal(SIGCHLD, SIG_DFL);
  const pid_t child = wanted ? fork() : -1;
  if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (child < 0) wanted = NULL;
  if (child <= 0) return;

  const int status = (int)ijon_wait_for(child, 0);
  if (wanted->count == 0) ijon_end_like(status);
  char** arguments = (char**)calloc((size_t)wanted->count, sizeof *arguments);
  if (!arguments || (wanted->folder[0] && chdir(wanted->folder) != 0)) abort();
  char* next = wanted->words;
  for (int index = 0; index < wanted->count; next += strlen(next) + 1) arguments[index++] = next;
  const char* need = find_need(wanted->count, arguments);
  start_daemon(need ? need : "fuzzing", wanted->count, arguments);
  free((void*)arguments);
  lacks_daemon = !first_folder || chdir(first_folder) == 0;
}

/* 101 is the earliest priority that is not reserved. */
__attribute__((constructor(101))) static void note_start(int argument_count, char** arguments) {
  if (ijon_segment || getenv(IJON_PLAYLIST_VARIABLE)) return;
  first_folder = getcwd(NULL, 0);
  first_arguments = (char**)calloc((size_t)argument_count + 1, sizeof *arguments);
  if (!first_arguments) abort();
  for (int index = 1; index < argument_count; index++)
    first_arguments[first_argument_count++] = strdup(arguments[index]);
  const bool is_harness =
      &ijon_has_run_driver || (LLVMFuzzerTestOneInput && !&ijon_lacks_test_function);
  ijon_enter_shim();
  if (is_harness && find_need(argument_count, arguments)) set_up_in_child();
  ijon_leave_shim();
}
