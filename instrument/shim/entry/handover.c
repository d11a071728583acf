#include "shim/entry/handover.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libfuzzer.h"
#include "shim/base/segment.h"

/* "ijond", the switch, the program, its folder and the count of its arguments. */
enum { LEADING_WORDS = 5 };

/* A static program has no dynamic section. */
#pragma weak _DYNAMIC
extern const char __ehdr_start[] __attribute__((weak, visibility("hidden")));

/* How the program was started. They are copies, since LLVMFuzzerInitialize may change both. */
static char* first_folder;
static char** first_arguments;
static int first_argument_count;

/* 101 is the earliest priority that is not reserved. */
__attribute__((constructor(101))) static void note_start(int argument_count, char** arguments) {
  if (ijon_segment) return;
  first_folder = getcwd(NULL, 0);
  first_arguments = (char**)calloc((size_t)argument_count + 1, sizeof *arguments);
  if (!first_arguments) abort();
  for (int index = 1; index < argument_count; index++)
    first_arguments[first_argument_count++] = strdup(arguments[index]);
}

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

void ijon_hand_over(int argument_count, char** arguments) {
  const char* flag = NULL;
  for (int index = 1; index < argument_count && !flag; index++)
    if (is_libfuzzer_flag(arguments[index])) flag = arguments[index];
  if (!flag) return;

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
  become_daemon(words);
  const int error = errno;
  free((void*)words);

  fprintf(stderr,
          "%s: %s needs ijond, which cannot be run from beside the ijon-cc that linked this "
          "program, nor from PATH (%s). Install ijon, or add its folder to PATH.\n",
          program_invocation_name, flag, strerror(error));
  if (!asks_only_for_replay(argument_count, arguments)) _exit(1);
  fputs("The inputs are run all the same, without the flags.\n", stderr);
}
