#include "shim/world/random.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "shim/base/process.h"
#include "shim/base/segment.h"
#include "shim/base/stand_ins.h"
#include "shim/faults/msan.h"
#include "shim/feedback/exports.h"
#include "shim/world/world.h"

enum {
  MOST_ENTROPY_BYTES = 256,
  MEMORY_DEVICES = 1,
  RANDOM_DEVICE = 8,
  URANDOM_DEVICE = 9,
  MOST_FILES = 1024
};

/* Runs start far past what the program's initialisation has drawn. */
#define FIRST_OF_A_RUN ((uint64_t)1 << 40)

static bool is_fixed;
static uint64_t position;

/* A bit for each descriptor that was opened as a random device. It may have been closed since. */
static uint8_t devices[MOST_FILES / 8];

void ijon_rewind_random(void) { position = FIRST_OF_A_RUN; }

void ijon_shim_fix_process_id(int32_t* id) {
  enum { PROCESS_IDS = 1 << 15 };
  /* A child seeds itself to differ from its parent, and `position` does that. */
  if (is_fixed) *id = 2 + (int32_t)(ijon_simple_hash(position + 1) % PROCESS_IDS);
}

/* Returns the position of the first word. */
static uint64_t draw(uint64_t words) {
  ijon_is_world_used = true;
  return __atomic_fetch_add(&position, words, __ATOMIC_RELAXED);
}

/* Each child of the program draws from a place of its own. */
static void count_fork(void) {
  if (!ijon_is_own_fork) draw(1);
}

static void part_from_parent(void) {
  if (!ijon_is_own_fork) position = ijon_simple_hash(position);
}

static void fill(void* data, size_t size) {
  uint64_t next = draw(size / 8 + 1);
  uint64_t word = 0;
  for (size_t index = 0; index < size; index++, word >>= 8) {
    if (index % 8 == 0) word = ijon_simple_hash(++next * 0x9e3779b97f4a7c15U);
    ((uint8_t*)data)[index] = (uint8_t)word;
  }
  ijon_mark_initialised(data, size);
}

static ssize_t plain_getrandom(void* data, size_t size, unsigned flags) {
  return syscall(SYS_getrandom, data, size, flags);
}
IJON_STAND_IN(getrandom, 14, plain_getrandom);

static ssize_t own_getrandom(void* data, size_t size, unsigned flags) {
  if (!is_fixed) return next_getrandom(data, size, flags);
  fill(data, size);
  return (ssize_t)size;
}

static int plain_getentropy(void* data, size_t size) {
  if (size <= MOST_ENTROPY_BYTES) return own_getrandom(data, size, 0) < 0 ? -1 : 0;
  errno = EIO;
  return -1;
}
IJON_STAND_IN(getentropy, 15, plain_getentropy);

static int own_getentropy(void* data, size_t size) {
  return (is_fixed ? plain_getentropy : next_getentropy)(data, size);
}

static void plain_arc4random_buf(void* data, size_t size) {
  for (ssize_t got; size > 0; data = (char*)data + got, size -= (size_t)got)
    if ((got = own_getrandom(data, size, 0)) < 0) got = 0;
}
IJON_STAND_IN(arc4random_buf, 19, plain_arc4random_buf);

static void own_arc4random_buf(void* data, size_t size) {
  (is_fixed ? plain_arc4random_buf : next_arc4random_buf)(data, size);
}

static uint32_t plain_arc4random(void) {
  uint32_t number;
  plain_arc4random_buf(&number, sizeof number);
  return number;
}
IJON_STAND_IN(arc4random, 15, plain_arc4random);

static uint32_t own_arc4random(void) { return (is_fixed ? plain_arc4random : next_arc4random)(); }

static uint32_t plain_arc4random_uniform(uint32_t bound) {
  uint64_t number;
  plain_arc4random_buf(&number, sizeof number);
  return bound ? (uint32_t)(number % bound) : 0;
}
IJON_STAND_IN(arc4random_uniform, 23, plain_arc4random_uniform);

static uint32_t own_arc4random_uniform(uint32_t bound) {
  return (is_fixed ? plain_arc4random_uniform : next_arc4random_uniform)(bound);
}

/* libstdc++'s std::random_device::_M_getval, which would ask the processor. It is not looked up,
 * since in a program without that library the failed search would allocate. */
IJON_OPTIONAL unsigned _ZNSt13random_device9_M_getvalEv(void* device) {
  (void)device;
  return plain_arc4random();
}

/* ---- The devices ------------------------------------------------------------------------------
 */

/* libc's second names. */
int libc_open(const char* path, int flags, ...) __asm__("__open");
int libc_open64(const char* path, int flags, ...) __asm__("__open64");
ssize_t libc_read(int file, void* data, size_t size) __asm__("__read");
FILE* libc_fopen(const char* path, const char* mode) __asm__("_IO_fopen");

IJON_STAND_IN(open, 9, libc_open);
IJON_STAND_IN(open64, 11, libc_open64);
IJON_STAND_IN(read, 9, libc_read);
IJON_STAND_IN(fopen, 10, libc_fopen);
IJON_STAND_IN(fopen64, 12, libc_fopen);

static bool is_random_device(int file) {
  struct stat status = {0};
  return fstat(file, &status) == 0 && S_ISCHR(status.st_mode) &&
         (status.st_rdev == makedev(MEMORY_DEVICES, RANDOM_DEVICE) ||
          status.st_rdev == makedev(MEMORY_DEVICES, URANDOM_DEVICE));
}

/* The path is looked at first, so that other files cost no system call. */
static bool note_opening(const char* path, int file) {
  if (!is_fixed || (unsigned)file >= MOST_FILES) return false;
  for (const char* letter = "/dev/"; *letter; letter++)
    if (*letter != *path++) return false;
  if (!is_random_device(file)) return false;
  devices[file / 8] |= (uint8_t)(1U << file % 8);
  return true;
}

#define OPEN(name)                                                                                \
  static int own_##name(const char* path, int flags, ...) {                                       \
    va_list rest;                                                                                 \
    va_start(rest, flags);                                                                        \
    const int mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, int) : 0; \
    va_end(rest);                                                                                 \
    const int file = next_##name(path, flags, mode);                                              \
    note_opening(path, file);                                                                     \
    return file;                                                                                  \
  }
OPEN(open)
OPEN(open64)

static ssize_t own_read(int file, void* data, size_t size) {
  if ((unsigned)file >= MOST_FILES || !(devices[file / 8] >> file % 8 & 1))
    return next_read(file, data, size);
  if (is_random_device(file)) return own_getrandom(data, size, 0);
  devices[file / 8] &= (uint8_t)~(1U << file % 8);
  return next_read(file, data, size);
}

static ssize_t read_stream(void* real, char* data, size_t size) {
  (void)real;
  return own_getrandom(data, size, 0);
}

static int close_stream(void* real) { return fclose(real); }

/* stdio's own reads pass no stand-in, so the program gets another stream. That has the device's
 * descriptor too, for those who go on to read from it themselves, as std::ifstream does. */
static FILE* fix_stream(const char* path, const char* mode, FILE* real) {
  if (!real || mode[0] != 'r' || !note_opening(path, real->_fileno)) return real;
  FILE* fixed =
      fopencookie(real, "r", (cookie_io_functions_t){.read = read_stream, .close = close_stream});
  if (!fixed) return real;
  fixed->_fileno = real->_fileno;
  return fixed;
}

static FILE* own_fopen(const char* path, const char* mode) {
  return fix_stream(path, mode, next_fopen(path, mode));
}
static FILE* own_fopen64(const char* path, const char* mode) {
  return fix_stream(path, mode, next_fopen64(path, mode));
}

void ijon_prepare_random(bool is_wanted) {
  is_fixed = is_wanted;
  if (is_fixed) pthread_atfork(count_fork, NULL, part_from_parent);
  IJON_CONNECT(getrandom);
  IJON_CONNECT(getentropy);
  IJON_CONNECT(arc4random);
  IJON_CONNECT(arc4random_buf);
  IJON_CONNECT(arc4random_uniform);
  IJON_CONNECT(open);
  IJON_CONNECT(open64);
  IJON_CONNECT(read);
  IJON_CONNECT(fopen);
  IJON_CONNECT(fopen64);
}
