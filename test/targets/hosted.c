/* Reads the file that its last argument names, perhaps after `--file=`, or else stdin. "GO" and a
 * magic number crash it, and "hang" hangs it. Variables make it do what some programs do first. */
#include <ijon.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static void exec_once(char** arguments) {
  char* program = getenv("HOSTED_EXEC");
  if (!program) return;
  unsetenv("HOSTED_EXEC");
  execv(program, arguments);
  _exit(3);
}

static void judge(const uint8_t* input, size_t size) {
  uint32_t magic = 0;
  IJON_MAX(size);
  if (size >= sizeof magic) memcpy(&magic, input, sizeof magic);
  if (magic == 0x5eed1e55 || (size == 2 && input[0] == 'G' && input[1] == 'O')) abort();
  while (size == 4 && memcmp(input, "hang", 4) == 0) pause();
}

#ifdef HARNESS

int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  (void)count;
  exec_once(*arguments);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* input, size_t size) {
  judge(input, size);
  return 0;
}

#else

static FILE* open_input(const char* argument) {
  const char* extension = getenv("HOSTED_EXTENSION");
  if (extension && !strstr(argument, extension)) return NULL;
  return fopen(strncmp(argument, "--file=", 7) == 0 ? argument + 7 : argument, "rb");
}

int main(int count, char** arguments) {
  exec_once(arguments);
  if (getenv("HOSTED_UNDUMPABLE")) prctl(PR_SET_DUMPABLE, 0);
  struct rlimit core;
  if (getenv("HOSTED_CORE_LIMIT") && getrlimit(RLIMIT_CORE, &core) == 0) IJON_MIN(core.rlim_cur);
  FILE* file = count > 1 ? open_input(arguments[count - 1]) : stdin;
  if (!file) return 2;
  uint8_t input[16];
  judge(input, fread(input, 1, sizeof input, file));
  return 0;
}

#endif
