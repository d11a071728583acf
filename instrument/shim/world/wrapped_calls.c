/* The allocations and the I/O of C that a choice can vary. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/types.h>

#include "shim/world/wrapped.h"

/* A call that is not varied is a tail call, so that a sanitizer finds the same stack. */
#define FAILING(variation, result, name, words, parameters, arguments, can_fail, error, failure) \
  IJON_WRAP(result, name, parameters) {                                                          \
    if (!((can_fail) && IJON_CALL_FAILS(variation, words))) return __real_##name arguments;      \
    errno = error;                                                                               \
    return failure;                                                                              \
  }

#define ALLOCATION(name, parameters, arguments, can_fail) \
  FAILING(IJON_VARY_ALLOCATIONS, void*, name, #name, parameters, arguments, can_fail, ENOMEM, NULL)

ALLOCATION(malloc, (size_t size), (size), true)
ALLOCATION(calloc, (size_t count, size_t size), (count, size), true)
ALLOCATION(aligned_alloc, (size_t alignment, size_t size), (alignment, size), true)
ALLOCATION(strdup, (const char* text), (text), true)
ALLOCATION(strndup, (const char* text, size_t size), (text, size), true)
/* With a size of 0 these two free the block, and null is their usual result. */
ALLOCATION(realloc, (void* block, size_t size), (block, size), size > 0)
ALLOCATION(reallocarray, (void* block, size_t count, size_t size), (block, count, size),
           count > 0 && size > 0)
FAILING(IJON_VARY_ALLOCATIONS, int, posix_memalign, "posix_memalign",
        (void** block, size_t alignment, size_t size), (block, alignment, size), true, ENOMEM,
        ENOMEM)

#define IO(result, name, words, parameters, arguments, error, failure) \
  FAILING(IJON_VARY_IO, result, name, words, parameters, arguments, true, error, failure)

/* Where `mode` is not given it is not used either, so it can be passed on unseen. */
IO(int, open, "open", (const char* path, int flags, int mode), (path, flags, mode), EMFILE, -1)
IO(int, open64, "open", (const char* path, int flags, int mode), (path, flags, mode), EMFILE, -1)
IO(int, openat, "openat", (int folder, const char* path, int flags, int mode),
   (folder, path, flags, mode), EMFILE, -1)
IO(int, openat64, "openat", (int folder, const char* path, int flags, int mode),
   (folder, path, flags, mode), EMFILE, -1)
IO(FILE*, fopen, "fopen", (const char* path, const char* mode), (path, mode), EMFILE, NULL)
IO(FILE*, fopen64, "fopen", (const char* path, const char* mode), (path, mode), EMFILE, NULL)
IO(int, fsync, "fsync", (int file), (file), EIO, -1)
IO(int, fdatasync, "fdatasync", (int file), (file), EIO, -1)

/* stdio repeats a short transfer itself, so its calls can only fail. Those on a stream in memory
 * cannot. */
static size_t fail_stream(FILE* stream) {
  stream->_flags |= _IO_ERR_SEEN;
  return 0;
}

FAILING(IJON_VARY_IO, size_t, fread, "fread", (void* data, size_t size, size_t count, FILE* stream),
        (data, size, count, stream), size > 0 && count > 0 && stream->_fileno >= 0, EIO,
        fail_stream(stream))
FAILING(IJON_VARY_IO, size_t, fwrite, "fwrite",
        (const void* data, size_t size, size_t count, FILE* stream), (data, size, count, stream),
        size > 0 && count > 0 && stream->_fileno >= 0, ENOSPC, fail_stream(stream))

#define TRANSFER(name, words, transfer, parameters, arguments)                                   \
  IJON_WRAP(ssize_t, name, parameters) {                                                         \
    if (IJON_IS_VARIED(IJON_VARY_IO) && size > 0 &&                                              \
        ijon_shim_fails_transfer(IJON_OWN_TEXT(words), __builtin_return_address(0), file, &size, \
                                 transfer))                                                      \
      return -1;                                                                                 \
    return __real_##name arguments;                                                              \
  }

TRANSFER(read, "read", IJON_READ, (int file, void* data, size_t size), (file, data, size))
TRANSFER(pread, "pread", IJON_WHOLE_READ, (int file, void* data, size_t size, long offset),
         (file, data, size, offset))
TRANSFER(pread64, "pread", IJON_WHOLE_READ, (int file, void* data, size_t size, int64_t offset),
         (file, data, size, offset))
TRANSFER(recv, "recv", flags& MSG_WAITALL ? IJON_WHOLE_READ : IJON_READ,
         (int file, void* data, size_t size, int flags), (file, data, size, flags))
TRANSFER(write, "write", IJON_WRITE, (int file, const void* data, size_t size), (file, data, size))
TRANSFER(send, "send", IJON_WRITE, (int file, const void* data, size_t size, int flags),
         (file, data, size, flags))
TRANSFER(pwrite, "pwrite", IJON_WRITE, (int file, const void* data, size_t size, long offset),
         (file, data, size, offset))
TRANSFER(pwrite64, "pwrite", IJON_WRITE, (int file, const void* data, size_t size, int64_t offset),
         (file, data, size, offset))
