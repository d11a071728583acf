/* The shim's own versions of functions of libc.
 *
 * A program may define such a function itself: a mock of `open`, say, or a `memcpy` that it wants
 * to test. If the shim called that, it would get made-up answers, and the calls would count as the
 * program's coverage. So the shim's files call the usual names, and the build redirects those calls
 * to the functions here. libc.names lists them.
 *
 * `malloc`, `mmap`, `fork` and `sigaction` are not among them, since a sanitizer has to see those
 * calls. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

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

pid_t ijon_own_getpid(void) { return (pid_t)syscall(SYS_getpid); }

pid_t ijon_own_getppid(void) { return (pid_t)syscall(SYS_getppid); }

int ijon_own_kill(pid_t process, int number) { return (int)syscall(SYS_kill, process, number); }

pid_t ijon_own_waitpid(pid_t child, int* status, int options) {
  return (pid_t)syscall(SYS_wait4, child, status, options, NULL);
}

int ijon_own_waitid(idtype_t kind, id_t child, siginfo_t* information, int options) {
  return (int)syscall(SYS_waitid, kind, child, information, options, NULL);
}

#pragma GCC visibility pop
