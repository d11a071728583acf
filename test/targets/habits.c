/* A program that leaves all it can in its process, and shows in its annotations whatever it finds
 * there. Each byte of the input is a command. With WAY set, an input that starts with "!" first
 * does something that cannot be undone. With OUTPUT set, it appends to that file through stdio. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <ijon.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE = 4096, TABLE_PAGES = 64, LARGE = 300000, COMMANDS = 24 };

static volatile unsigned char zeros[TABLE_PAGES * PAGE];
static volatile unsigned char data[TABLE_PAGES * PAGE] = {1, [9 * PAGE] = 2};
static _Thread_local unsigned of_thread = 5;
static unsigned char *early_large, *early_small, *early_sealed;
static FILE* output;
static unsigned step;
static volatile sig_atomic_t last_signal;

static void show(uint64_t value) { IJON_SET(step++, value); }

__attribute__((constructor)) static void prepare(void) {
  early_large = memset(malloc(LARGE), 7, LARGE);
  early_small = memset(malloc(PAGE), 8, PAGE);
  early_sealed = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

__attribute__((constructor)) static void grow(void) {
  const char* way = getenv("WAY");
  if (way && !strcmp(way, "large")) early_large = memset(malloc(20 << 20), 7, 20 << 20);
}

__attribute__((destructor)) static void finish(void) { show(1000); }

static void say_goodbye(void) {
  show(2000);
  if (output) fputs("goodbye\n", output);
}

static void note_signal(int number) { last_signal = number; }

static unsigned descend(unsigned depth) {
  volatile unsigned char frame[PAGE];
  frame[0] = (unsigned char)depth;
  return depth ? descend(depth - 1) + frame[0] : 0;
}

static void use_memory(unsigned command, unsigned amount) {
  unsigned char* block = NULL;
  switch (command) {
    case 0: show(zeros[amount * 5 * PAGE]++ + of_thread++); break;
    case 1: show(data[amount * 3 * PAGE]++); break;
    case 2:
      /* A new block shows what the heap held there. */
      block = malloc(16 << amount);
      show((uintptr_t)block);
      show(((volatile unsigned char*)block)[(16 << amount) - 1]++);
      if (amount % 2) free(block);
      break;
    case 3:
      block = mmap(NULL, (amount + 1) * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      show((uintptr_t)block + block[0]++);
      break;
    case 4:
      if (early_large) show(early_large[amount * 5 * PAGE]++);
      if (amount % 2) early_large = realloc(early_large, (size_t)(amount + 1) * LARGE); /* NOLINT */
      break;
    case 5:
      free(early_large);
      early_large = NULL;
      break;
    case 6: show(early_small[amount]++ + (uintptr_t)sbrk(0)); break;
    default: show(descend(amount * 20));
  }
}

static void use_system(unsigned command, unsigned amount) {
  char folder[PAGE];
  sigset_t set;
  switch (command) {
    case 8: show((unsigned)open("/dev/null", O_RDONLY)); break;
    case 9: show((unsigned)(amount % 2 ? close(STDERR_FILENO) : dup2(1, 2 + (int)amount))); break;
    case 10: show(getcwd(folder, sizeof folder) ? strlen(folder) + !chdir("..") : 0); break;
    case 11: show(umask(amount)); break;
    case 12:
      show(signal(SIGUSR1, note_signal) == SIG_DFL);
      raise(SIGUSR1);
      show((unsigned)last_signal);
      break;
    case 13:
      sigfillset(&set);
      sigprocmask(SIG_BLOCK, &set, &set);
      show((unsigned)sigismember(&set, SIGUSR1));
      break;
    case 14: show(alarm(1000) != 0); break;
    case 15:
      show((unsigned)fegetround());
      fesetround(FE_UPWARD);
      break;
    case 16:
      show(getenv("HABIT") != NULL);
      setenv("HABIT", "1", 1);
      break;
    case 17: show((unsigned)rand()); break; /* NOLINT */
    case 18: show((unsigned)fcntl(STDOUT_FILENO, F_GETFD) + !fcntl(1, F_SETFD, FD_CLOEXEC)); break;
    case 19: atexit(say_goodbye); break;
    default:
      if (output) fprintf(output, "step %u\n", step);
      show((unsigned)printf("%u", amount));
  }
}

static void end(unsigned way, FILE* input) {
  switch (way) {
    case 0: exit(3);
    case 1: _exit(4);
    case 2: quick_exit(5);
    case 3: syscall(SYS_exit, 6); break;
    case 4: abort();
    case 5: *(volatile unsigned char*)early_sealed = 1; break;
    case 6: show(((volatile unsigned char*)sbrk(0))[2 * PAGE]); break;
    default: fclose(input); exit(fclose(stdout) + 7);
  }
}

static void* do_nothing(void* unused) { return unused; }

/* Whether the last run that asked was in this process. */
static int has_same_process(void) {
  const int file = open(getenv("NOTE"), O_RDWR | O_CREAT, 0600);
  const pid_t self = getpid();
  pid_t last = 0;
  return pread(file, &last, sizeof last, 0) >= 0 && pwrite(file, &self, sizeof self, 0) > 0 &&
         last == self;
}

static void go_astray(const char* way) {
  pthread_t thread;
  const struct rlimit none = {0, 0};
  if (!strcmp(way, "thread") && !pthread_create(&thread, NULL, do_nothing, NULL))
    pthread_join(thread, NULL);
  if (!strcmp(way, "process")) show((unsigned)system("exit 2")); /* NOLINT */
  if (!strcmp(way, "mapping")) show((unsigned)mprotect(early_sealed, PAGE, PROT_WRITE));
  if (!strcmp(way, "descriptors")) closefrom(3);
  if (!strcmp(way, "signal")) signal(SIGSYS, note_signal);
  if (!strcmp(way, "limit")) show((unsigned)setrlimit(RLIMIT_CORE, &none));
}

int main(int count, char** arguments) {
  show((unsigned)errno);
  const char* way = getenv("WAY") ? getenv("WAY") : "";
  if (!strcmp(way, "differs") && has_same_process()) show(0);
  if (!strcmp(way, "crashes") && has_same_process()) abort();
  for (int left = strcmp(way, "busy") ? 0 : 1000; left > 0; left--) umask(0);
  if (getenv("OUTPUT")) output = fopen(getenv("OUTPUT"), "a");
  FILE* input = count > 1 ? fopen(arguments[1], "r") : stdin;
  for (int byte = getc(input); byte != EOF; byte = getc(input)) {
    const unsigned command = (unsigned)byte % COMMANDS;
    if (*way) {
      if (byte == '!') go_astray(way);
      break;
    }
    if (byte >= 248) end((unsigned)byte - 248, input);
    (command < 8 ? use_memory : use_system)(command, (unsigned)byte / COMMANDS);
  }
  return (int)step % 3;
}
