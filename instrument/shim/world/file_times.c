#include "shim/world/file_times.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim/base/stand_ins.h"
#include "shim/world/clock.h"
#include "shim/world/world.h"

/* With 32 bits, each of these functions has three forms of `struct stat`. */
#ifdef __LP64__

/* By the real clock, less a second: the kernel stamps files from a coarser one. */
static time_t started;

static time_t real_second(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec;
}

/* `changed` is the file's ctime, which no program can set. */
static bool is_ahead(time_t second, time_t changed) {
  const bool is_set_by_program = changed >= started && second < started;
  return second >= IJON_FIRST_SECOND && ijon_has_own_clocks() && !is_set_by_program &&
         second <= real_second();
}

enum { MOST_FILES = 64 };

/* The files that this run has looked at. With more, some forget that they have changed. */
static struct seen_file {
  uint64_t number;
  struct timespec written; /* by the real clock */
  struct timespec shown;
} files[MOST_FILES];
static bool has_seen_files;

void ijon_forget_file_times(void) {
  if (has_seen_files) memset(files, 0, sizeof files);
  has_seen_files = false;
}

static struct timespec time_to_show(uint64_t number, struct timespec written) {
  const struct timespec start = {IJON_FIRST_SECOND, 0};
  if (written.tv_sec < started || !ijon_has_own_clocks()) return start;
  struct seen_file* file = &files[number % MOST_FILES];
  if (file->number != number) {
    *file = (struct seen_file){number, written, start};
  } else if (file->written.tv_sec != written.tv_sec || file->written.tv_nsec != written.tv_nsec) {
    *file = (struct seen_file){number, written, ijon_time_of_day()};
  }
  ijon_is_world_used = has_seen_files = true;
  return file->shown;
}

static int fix_stat(int result, struct stat* facts) {
  if (result != 0) return result;
  const time_t changed = facts->st_ctim.tv_sec;
  const struct timespec shown = time_to_show(facts->st_ino, facts->st_mtim);
  struct timespec* const times[] = {&facts->st_atim, &facts->st_mtim, &facts->st_ctim};
  for (size_t index = 0; index < sizeof times / sizeof *times; index++)
    if (is_ahead(times[index]->tv_sec, changed)) *times[index] = shown;
  return 0;
}

static int plain_fstatat(int folder, const char* path, struct stat* facts, int flags) {
  return (int)syscall(SYS_newfstatat, folder, path, facts, flags);
}
static int plain_stat(const char* path, struct stat* facts) {
  return plain_fstatat(AT_FDCWD, path, facts, 0);
}
static int plain_lstat(const char* path, struct stat* facts) {
  return plain_fstatat(AT_FDCWD, path, facts, AT_SYMLINK_NOFOLLOW);
}
static int plain_fstat(int file, struct stat* facts) {
  return (int)syscall(SYS_fstat, file, facts);
}

#define STAT(name, length, fallback, parameters, arguments) \
  IJON_STAND_IN(name, length, fallback);                    \
  static int own_##name parameters { return fix_stat(next_##name arguments, facts); }

STAT(stat, 9, plain_stat, (const char* path, struct stat* facts), (path, facts))
STAT(stat64, 11, plain_stat, (const char* path, struct stat* facts), (path, facts))
STAT(lstat, 10, plain_lstat, (const char* path, struct stat* facts), (path, facts))
STAT(lstat64, 12, plain_lstat, (const char* path, struct stat* facts), (path, facts))
STAT(fstat, 10, plain_fstat, (int file, struct stat* facts), (file, facts))
STAT(fstat64, 12, plain_fstat, (int file, struct stat* facts), (file, facts))
STAT(fstatat, 12, plain_fstatat, (int folder, const char* path, struct stat* facts, int flags),
     (folder, path, facts, flags))
STAT(fstatat64, 14, plain_fstatat, (int folder, const char* path, struct stat* facts, int flags),
     (folder, path, facts, flags))

static int plain_statx(int folder, const char* path, int flags, unsigned mask,
                       struct statx* facts) {
  return (int)syscall(SYS_statx, folder, path, flags, mask, facts);
}
IJON_STAND_IN(statx, 10, plain_statx);

static int own_statx(int folder, const char* path, int flags, unsigned mask, struct statx* facts) {
  const int result = next_statx(folder, path, flags, mask, facts);
  if (result != 0) return result;
  const time_t changed = facts->stx_ctime.tv_sec;
  const struct timespec shown = time_to_show(
      facts->stx_ino, (struct timespec){facts->stx_mtime.tv_sec, facts->stx_mtime.tv_nsec});
  struct statx_timestamp* const times[] = {&facts->stx_atime, &facts->stx_btime, &facts->stx_mtime,
                                           &facts->stx_ctime};
  for (size_t index = 0; index < sizeof times / sizeof *times; index++)
    if (is_ahead(times[index]->tv_sec, changed))
      *times[index] =
          (struct statx_timestamp){.tv_sec = shown.tv_sec, .tv_nsec = (uint32_t)shown.tv_nsec};
  return 0;
}

void ijon_prepare_file_times(void) {
  started = real_second() - 1;
  IJON_CONNECT(stat);
  IJON_CONNECT(stat64);
  IJON_CONNECT(lstat);
  IJON_CONNECT(lstat64);
  IJON_CONNECT(fstat);
  IJON_CONNECT(fstat64);
  IJON_CONNECT(fstatat);
  IJON_CONNECT(fstatat64);
  IJON_CONNECT(statx);
}

#else

void ijon_prepare_file_times(void) {}
void ijon_forget_file_times(void) {}

#endif
