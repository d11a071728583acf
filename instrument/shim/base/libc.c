/* The shim's own versions of functions of libc.
 *
 * A program may define such a function itself: a mock of `open`, say, or a `memcpy` that it wants
 * to test. If the shim called that, it would get made-up answers, and the calls would count as the
 * program's coverage. So the shim's files call the usual names, and the build redirects those calls
 * to the functions here. libc.names lists them.
 *
 * A function that is not listed there is called by its usual name. That is right for `malloc`,
 * which a program replaces for all of its process. */
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include "shim/base/process.h"

#pragma GCC visibility push(hidden)

/* The checked forms of these functions are libc's own fast code under a name that programs do not
 * replace. The labels keep the compiler from turning them back into the plain ones. */
#define FROM_LIBC(name) __asm__(name) __attribute__((visibility("default")))
void* checked_memcpy(void* to, const void* from, size_t size, size_t room)
    FROM_LIBC("__memcpy_chk");
void* checked_memmove(void* to, const void* from, size_t size, size_t room)
    FROM_LIBC("__memmove_chk");
void* checked_memset(void* to, int byte, size_t size, size_t room) FROM_LIBC("__memset_chk");
ssize_t inner_pwrite(int file, const void* data, size_t size, off_t offset) FROM_LIBC("__pwrite64");
char* checked_realpath(const char* path, char* to, size_t room) FROM_LIBC("__realpath_chk");
int checked_vsnprintf(char* to, size_t size, int level, size_t room, const char* format,
                      va_list values) FROM_LIBC("__vsnprintf_chk");
long inner_strtol(const char* text, char** end, int base, int grouped)
    FROM_LIBC("__strtol_internal");
pid_t inner_fork(void) FROM_LIBC("__fork");
int inner_sigaction(int number, const struct sigaction* action, struct sigaction* old)
    FROM_LIBC("__sigaction");

/* A sanitizer has to see these calls. */
#define FROM_SANITIZER(name) \
  __asm__("__interceptor_" name) __attribute__((weak, visibility("default")))
__typeof__(fork) watched_fork FROM_SANITIZER("fork");
__typeof__(mmap) watched_mmap FROM_SANITIZER("mmap64");
__typeof__(sigaction) watched_sigaction FROM_SANITIZER("sigaction");

void* ijon_own_memcpy(void* to, const void* from, size_t size) {
  return checked_memcpy(to, from, size, size);
}

void* ijon_own_memmove(void* to, const void* from, size_t size) {
  return checked_memmove(to, from, size, size);
}

void* ijon_own_memset(void* to, int byte, size_t size) {
  return checked_memset(to, byte, size, size);
}

size_t ijon_own_strlen(const volatile char* text) {
  size_t size = 0;
  while (text[size]) size++;
  return size;
}

int ijon_own_snprintf(char* to, size_t size, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = checked_vsnprintf(to, size, 0, size, format, values);
  va_end(values);
  return length;
}

long ijon_own_strtol(const char* text, char** end, int base) {
  return inner_strtol(text, end, base, 0);
}

/* The headers of glibc 2.38 and later give strtol another name. */
__typeof__(ijon_own_strtol) ijon_own_c23_strtol __attribute__((alias("ijon_own_strtol")));

char* ijon_own_realpath(const char* path, char* to) { return checked_realpath(path, to, PATH_MAX); }

char* ijon_own_getenv(const char* name) {
  for (char** entry = environ; entry && *entry; entry++) {
    size_t size = 0;
    while (name[size] && name[size] == (*entry)[size]) size++;
    if (!name[size] && (*entry)[size] == '=') return *entry + size + 1;
  }
  return NULL;
}

int ijon_own_open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode =
      flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_LARGEFILE, mode);
}

int ijon_own_close(int file) { return (int)syscall(SYS_close, file); }

ssize_t ijon_own_read(int file, void* data, size_t size) {
  return syscall(SYS_read, (long)file, data, size);
}

ssize_t ijon_own_write(int file, const void* data, size_t size) {
  return syscall(SYS_write, file, data, size);
}

ssize_t ijon_own_pwrite(int file, const void* data, size_t size, off_t offset) {
  return inner_pwrite(file, data, size, offset);
}

/* The shim's files are inputs, so a `long` holds their sizes on every machine. */
off_t ijon_own_lseek(int file, off_t offset, int origin) {
  return syscall(SYS_lseek, (long)file, (long)offset, origin);
}

int ijon_own_ftruncate(int file, off_t size) {
  return (int)syscall(SYS_ftruncate, file, (long)size);
}

int ijon_own_stat(const char* path, struct stat* facts) {
#ifdef SYS_newfstatat
  return (int)syscall(SYS_newfstatat, AT_FDCWD, path, facts, 0);
#else
  return (int)syscall(SYS_fstatat64, AT_FDCWD, path, facts, 0);
#endif
}

void* ijon_own_mmap(void* start, size_t size, int rights, int flags, int file, off_t offset) {
  if (watched_mmap) return watched_mmap(start, size, rights, flags, file, offset);
#ifdef SYS_mmap2
  enum { OFFSET_UNIT = 4096 };
  return (void*)syscall(SYS_mmap2, start, size, rights, flags, file, (long)(offset / OFFSET_UNIT));
#else
  return (void*)syscall(SYS_mmap, start, size, (long)rights, (long)flags, (long)file, offset);
#endif
}

void* ijon_own_mremap(void* start, size_t old_size, size_t size, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  void* to = flags & MREMAP_FIXED ? va_arg(rest, void*) : NULL;
  va_end(rest);
  return (void*)syscall(SYS_mremap, start, old_size, size, (long)flags, to);
}

int ijon_own_mprotect(void* start, size_t size, int rights) {
  return (int)syscall(SYS_mprotect, start, size, (long)rights);
}

int ijon_own_madvise(void* start, size_t size, int advice) {
  return (int)syscall(SYS_madvise, start, size, advice);
}

/* As in libc, all four further arguments are read, however many the caller gave. */
int ijon_own_prctl(int option, ...) {
  long words[4];
  va_list rest;
  va_start(rest, option);
  for (size_t index = 0; index < sizeof words / sizeof *words; index++)
    words[index] = va_arg(rest, long);
  va_end(rest);
  return (int)syscall(SYS_prctl, option, words[0], words[1], words[2], words[3]);
}

int ijon_own_sched_setaffinity(pid_t process, size_t size, const cpu_set_t* set) {
  return (int)syscall(SYS_sched_setaffinity, process, size, set);
}

int ijon_own_clock_gettime(clockid_t clock, struct timespec* time) {
  return (int)syscall(SYS_clock_gettime, clock, time);
}

int ijon_own_getrusage(int whose, struct rusage* usage) {
  return (int)syscall(SYS_getrusage, whose, usage);
}

int ijon_own_sigaction(int number, const struct sigaction* action, struct sigaction* old) {
  return (watched_sigaction ? watched_sigaction : inner_sigaction)(number, action, old);
}

int ijon_own_sigaltstack(const stack_t* stack, stack_t* old) {
  return (int)syscall(SYS_sigaltstack, stack, old);
}

int ijon_own_raise(int number) {
  return (int)syscall(SYS_tgkill, syscall(SYS_getpid), syscall(SYS_gettid), number);
}

_Noreturn void ijon_own_exit(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

bool ijon_is_own_fork;

pid_t ijon_own_fork(void) {
  ijon_is_own_fork = true;
  const pid_t child = watched_fork ? watched_fork() : inner_fork();
  ijon_is_own_fork = false;
  return child;
}

pid_t ijon_own_getpid(void) { return (pid_t)syscall(SYS_getpid); }

pid_t ijon_own_getppid(void) { return (pid_t)syscall(SYS_getppid); }

int ijon_own_kill(pid_t process, int number) { return (int)syscall(SYS_kill, process, number); }

pid_t ijon_own_wait4(pid_t child, int* status, int options, struct rusage* usage) {
  return (pid_t)syscall(SYS_wait4, child, status, options, usage);
}

pid_t ijon_own_waitpid(pid_t child, int* status, int options) {
  return ijon_own_wait4(child, status, options, NULL);
}

int ijon_own_waitid(idtype_t kind, id_t child, siginfo_t* information, int options) {
  return (int)syscall(SYS_waitid, kind, child, information, options, NULL);
}

#pragma GCC visibility pop
