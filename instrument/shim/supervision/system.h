/* How the supervisor looks into the server's processes: through /proc, and in their memory.
 *
 * The supervisor is a fork of the program, made before the program has initialised. So it uses no
 * heap, which may be the program's own. */
#ifndef IJON_SHIM_SUPERVISION_SYSTEM_H
#define IJON_SHIM_SUPERVISION_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)

/* A system call that neither a sanitizer nor the program's own `send` or `accept` can intercept. */
#define IJON_SYSTEM(name, ...) syscall(SYS_##name, __VA_ARGS__)
#define IJON_COUNT(array) (sizeof(array) / sizeof *(array))
#define IJON_FORMAT(index) __attribute__((format(printf, index, (index) + 1)))

#define IJON_MILLISECOND INT64_C(1000000)
#define IJON_SECOND (1000 * IJON_MILLISECOND)

/* In nanoseconds; 0 if there is no such clock. */
int64_t ijon_read_clock(clockid_t clock);
int64_t ijon_now(void);

/* Tells ijond why the server cannot be fuzzed, in words that follow its name, and exits. */
_Noreturn void ijon_reject_server(const char* format, ...) IJON_FORMAT(1);

/* Both return false if the thread is gone or the address is bad. */
bool ijon_peek(pid_t thread, uintptr_t address, void* to, size_t size);
bool ijon_poke(pid_t thread, uintptr_t address, const void* from, size_t size);

/* Opens the path that the format gives, for reading. */
int ijon_open_path(const char* format, ...) IJON_FORMAT(1);

/* Reads the file, as far as it fits, and closes it. The text is empty if `file` is negative. */
void ijon_take_text(int file, char* text, size_t room);

/* The number after `key` in the text, or 0. */
uint64_t ijon_number_after(const char* text, const char* key, int base);

/* About a thread's descriptor. The flags are those of `open`, with O_CLOEXEC. */
bool ijon_stat_descriptor(pid_t thread, int number, struct stat* facts);
int ijon_flags_of_descriptor(pid_t thread, int number);

struct ijon_listing {
  int folder;
  size_t next;
  size_t end;
  _Alignas(uint64_t) char entries[1024];
};

/* Returns the next name other than "." and "..", or null. It lasts until the next call. */
const char* ijon_next_entry(struct ijon_listing* listing);

#pragma GCC visibility pop

#endif
