#include "shim/entry/replay.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "libfuzzer.h"
#include "shim/faults/by_hand.h"
#include "shim/world/world.h"

enum {
  /* The first size of the buffer for a stream. It grows by doubling. */
  LEAST_BUFFER_BYTES = 4096,
  /* The bits of -close_fd_mask. */
  CLOSE_STDOUT = 1,
  CLOSE_STDERR = 2
};

void __sanitizer_set_report_fd(void* descriptor) __attribute__((weak));

void ijon_replay_input(const char* name, ijon_test_function* test, const uint8_t* input,
                       size_t size) {
  ijon_begin_input_by_hand(name);
  test(input, size);
  ijon_end_input_by_hand();
}

static bool replay_stream(const char* name, FILE* stream, ijon_test_function* test) {
  uint8_t* input = NULL;
  size_t size = 0;
  for (size_t capacity = LEAST_BUFFER_BYTES; !feof(stream) && !ferror(stream); capacity *= 2) {
    uint8_t* larger = realloc(input, capacity);
    if (!larger) abort();
    input = larger;
    size += fread(input + size, 1, capacity - size, stream);
  }
  ijon_begin_world_by_hand();
  if (!ferror(stream)) ijon_replay_input(name, test, input, size);
  ijon_begin_world(NULL, 0);
  free(input);
  return !ferror(stream);
}

static int is_inside(const struct dirent* entry) {
  return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* A folder's files run in the order of their names. */
static bool replay_path(const char* path, ijon_test_function* test) {
  struct dirent** entries;
  const int count = scandir(path, &entries, is_inside, alphasort);
  bool is_read = true;
  if (count < 0) {
    FILE* file = fopen(path, "rb");
    is_read = file && replay_stream(path, file, test);
    if (!is_read) perror(path);
    if (file) fclose(file);
    return is_read;
  }
  for (int index = 0; index < count; index++) {
    char* inner;
    if (asprintf(&inner, "%s/%s", path, entries[index]->d_name) < 0) abort();
    if (entries[index]->d_name[0] == '.')
      fprintf(stderr, "%s is hidden, and is skipped; name it to run it.\n", inner);
    else
      is_read &= replay_path(inner, test);
    free(inner);
    free(entries[index]);
  }
  free((void*)entries);
  return is_read;
}

int ijon_replay_arguments(int argument_count, char** arguments, ijon_test_function* test) {
  bool has_paths = false;
  bool is_read = true;
  for (int index = 1; index < argument_count; index++) {
    /* Flags are for LLVMFuzzerInitialize. */
    if (arguments[index][0] == '-') continue;
    has_paths = true;
    is_read &= replay_path(arguments[index], test);
  }
  if (!has_paths) is_read = replay_stream("stdin", stdin, test);
  return is_read ? 0 : 1;
}

/* Returns the descriptor on which our own messages and a sanitizer's reports still get out. */
static int discard_output(uint32_t close_fd_mask) {
  const int nowhere = open("/dev/null", O_WRONLY);
  int messages = STDERR_FILENO;
  if (close_fd_mask & CLOSE_STDOUT) dup2(nowhere, STDOUT_FILENO);
  if (close_fd_mask & CLOSE_STDERR) {
    messages = dup(STDERR_FILENO);
    if (__sanitizer_set_report_fd) __sanitizer_set_report_fd((void*)(intptr_t)messages);
    dup2(nowhere, STDERR_FILENO);
  }
  close(nowhere);
  return messages;
}

static long long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* Adds a NUL, for the sake of a name. */
static char* read_exactly(FILE* file, size_t size) {
  char* bytes = calloc(size + 1, 1);
  if (!bytes || fread(bytes, 1, size, file) != size) abort();
  return bytes;
}

int ijon_replay_playlist(const char* path, ijon_test_function* test) {
  FILE* file = fopen(path, "rbe");
  struct ijon_playlist playlist;
  if (!file || fread(&playlist, sizeof playlist, 1, file) != 1) {
    perror(path);
    if (file) fclose(file);
    return 1;
  }
  /* A harness that the inputs start must not play them too. */
  unsetenv(IJON_PLAYLIST_VARIABLE);
  const int messages = discard_output(playlist.close_fd_mask);
  for (struct ijon_playlist_item item; fread(&item, sizeof item, 1, file) == 1;) {
    char* name = read_exactly(file, item.name_size);
    char* input = read_exactly(file, item.input_size);
    if (item.name_size > 0) dprintf(messages, "Running: %s\n", name);
    const long long start = milliseconds();
    for (uint32_t left = playlist.repeats; left > 0; left--) {
      ijon_begin_world(NULL, 0);
      test((const uint8_t*)input, item.input_size);
    }
    if (item.name_size > 0)
      dprintf(messages, "Executed %s in %lld ms\n", name, milliseconds() - start);
    free(input);
    free(name);
  }
  fclose(file);
  return 0;
}
