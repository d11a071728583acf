#include "shim/entry/earlier.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "protocol/choices.h"
#include "shim/base/guarded.h"
#include "shim/base/process.h"
#include "shim/delivery/delivery.h"
#include "shim/world/world.h"

enum { LENGTH_BYTES = 4, MOST_FILE_BYTES = 1 << 28 };

struct bytes {
  const uint8_t* start;
  size_t size;
};

static _Noreturn void give_up(const char* path) {
  perror(path);
  _exit(1);
}

/* Not malloc: the replay should find the heap as the fuzzer's run did. */
static struct bytes read_all(const char* path) {
  const int file = path ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
  uint8_t* start = ijon_map_guarded(MOST_FILE_BYTES, MAP_PRIVATE);
  size_t size = 0;
  ssize_t got = -1;
  while (file >= 0 && (got = read(file, start + size, MOST_FILE_BYTES - size)) > 0)
    size += (size_t)got;
  if (got < 0) give_up(path ? path : "stdin");
  if (path) close(file);
  return (struct bytes){start, size};
}

bool ijon_next_earlier_input(const uint8_t** input, size_t* size) {
  static struct bytes rest;
  const char* path = getenv("IJON_EARLIER");
  if (path && !rest.start) rest = read_all(path);
  if (rest.size == 0) return false;
  *size = 0;
  for (size_t index = 0; index < LENGTH_BYTES && index < rest.size; index++)
    *size |= (size_t)rest.start[index] << 8 * index;
  if (rest.size < LENGTH_BYTES || *size > rest.size - LENGTH_BYTES) {
    fprintf(stderr, "%s is cut short\n", path);
    _exit(1);
  }
  *input = rest.start + LENGTH_BYTES;
  rest = (struct bytes){*input + *size, rest.size - LENGTH_BYTES - *size};
  *size = ijon_plain_size(*input, *size);
  ijon_begin_world(*input + *size, (size_t)(rest.start - *input) - *size);
  return true;
}

bool ijon_deliver_by_hand(void) {
  static struct bytes last;
  static bool is_over;
  if (is_over) return false;
  struct bytes next;
  if (!ijon_next_earlier_input(&next.start, &next.size)) {
    is_over = true;
    ijon_begin_world_by_hand();
    if (!last.start) return true;
    next = last;
  }
  if (!last.start) {
    const char* path = getenv("IJON_INPUT");
    last = read_all(path);
    /* The real stdin is not ours to write to. */
    if (!path) dup2(memfd_create("ijon-input", MFD_CLOEXEC), STDIN_FILENO);
    ijon_is_persistent = true;
    ijon_prepare_delivery();
  }
  if (!ijon_deliver_bytes(next.start, next.size)) give_up("cannot deliver an earlier input");
  return true;
}
