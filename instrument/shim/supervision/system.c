#include "shim/supervision/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>

#include "protocol/session.h"
#include "shim/base/segment.h"

enum { PATH_BYTES = 64, FLAGS_TEXT_BYTES = 128 };

int64_t ijon_read_clock(clockid_t clock) {
  struct timespec time = {0};
  IJON_SYSTEM(clock_gettime, clock, &time);
  return time.tv_sec * IJON_SECOND + time.tv_nsec;
}

int64_t ijon_now(void) { return ijon_read_clock(CLOCK_MONOTONIC); }

_Noreturn void ijon_reject_server(const char* format, ...) {
  va_list rest;
  va_start(rest, format);
  vsnprintf(ijon_segment->stack, sizeof ijon_segment->stack, format, rest);
  va_end(rest);
  ijon_give_up((enum ijon_trouble)IJON_TROUBLE_SERVER);
}

static bool transfer(long call, pid_t thread, uintptr_t address, const void* ours, size_t size) {
  const struct iovec local = {(void*)ours, size};
  const struct iovec remote = {(void*)address, size};
  const long done = syscall(call, thread, &local, 1L, &remote, 1L, 0L);
  if (done < 0 && errno == EPERM) {
    ijon_reject_server(
        "has dropped its privileges, or this system lets no process read its child's memory; "
        "run ijond as the user that the server changes to, and with kernel.yama.ptrace_scope at "
        "0 or 1");
  }
  return done == (long)size;
}

bool ijon_peek(pid_t thread, uintptr_t address, void* to, size_t size) {
  return transfer(SYS_process_vm_readv, thread, address, to, size);
}

bool ijon_poke(pid_t thread, uintptr_t address, const void* from, size_t size) {
  return transfer(SYS_process_vm_writev, thread, address, from, size);
}

int ijon_open_path(const char* format, ...) {
  char path[PATH_BYTES];
  va_list rest;
  va_start(rest, format);
  vsnprintf(path, sizeof path, format, rest);
  va_end(rest);
  return open(path, O_RDONLY | O_CLOEXEC);
}

void ijon_take_text(int file, char* text, size_t room) {
  const ssize_t size = file < 0 ? 0 : read(file, text, room - 1);
  text[size > 0 ? size : 0] = '\0';
  if (file >= 0) close(file);
}

uint64_t ijon_number_after(const char* text, const char* key, int base) {
  const char* found = strstr(text, key);
  return found ? strtoull(found + strlen(key), NULL, base) : 0;
}

bool ijon_stat_descriptor(pid_t thread, int number, struct stat* facts) {
  char path[PATH_BYTES];
  snprintf(path, sizeof path, "/proc/%d/fd/%d", thread, number);
  if (stat(path, facts) == 0) return true;
  /* /proc also refuses when the thread has just ended. Reading its memory tells the two apart. */
  if (errno == EACCES) ijon_peek(thread, 0, path, 1);
  return false;
}

int ijon_flags_of_descriptor(pid_t thread, int number) {
  char text[FLAGS_TEXT_BYTES];
  ijon_take_text(ijon_open_path("/proc/%d/fdinfo/%d", thread, number), text, sizeof text);
  return (int)ijon_number_after(text, "flags:", 8);
}

const char* ijon_next_entry(struct ijon_listing* listing) {
  for (;;) {
    if (listing->next == listing->end) {
      const long size =
          IJON_SYSTEM(getdents64, listing->folder, listing->entries, sizeof listing->entries);
      if (size <= 0) return NULL;
      listing->next = 0;
      listing->end = (size_t)size;
    }
    const char* entry = &listing->entries[listing->next];
    unsigned short size;
    memcpy(&size, entry + offsetof(struct dirent64, d_reclen), sizeof size);
    listing->next += size;
    const char* name = entry + offsetof(struct dirent64, d_name);
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) return name;
  }
}
