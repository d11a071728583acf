/* Puts an input into an open file, for the channels that are backed by one. */
#ifndef IJON_SHIM_DELIVERY_OVERWRITE_H
#define IJON_SHIM_DELIVERY_OVERWRITE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

/* Replaces the file's contents and leaves its offset alone. On failure it returns false with errno
 * set. The file is cut to size after the write, not emptied before it, because ext4 flushes a file
 * to disk when it has been emptied and written again. */
static inline bool ijon_overwrite(int file, const uint8_t* input, size_t size) {
  errno = ENOSPC; /* A short write sets no errno, and this is what it means. */
  return pwrite(file, input, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0;
}

#endif
