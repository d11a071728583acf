#include "shim/entry/harness.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shim/base/segment.h"
#include "shim/delivery/memory.h"
#include "shim/entry/mutators.h"
#include "shim/running/persistent.h"
#include "shim/running/server.h"

enum {
  /* The least size of a buffer for inputs. Each grows by doubling. */
  LEAST_BUFFER_BYTES = 4096,
  /* Bytes that are cleared after an input in the reused buffer. Most reads past the end go no
   * further, and clearing all the rest would slow every run. */
  CLEARED_BYTES = 16
};

const char ijon_has_harness = 1;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) __attribute__((weak));
int LLVMFuzzerInitialize(int* argument_count, char*** arguments) __attribute__((weak));
int __real_main(int argument_count, char** arguments, char** environment) __attribute__((weak));
/* Every sanitizer that has its own allocator defines this. */
size_t __sanitizer_get_allocated_size(const volatile void* block) __attribute__((weak));
void __msan_unpoison(const volatile void* memory, size_t size) __attribute__((weak));

/* A copy of exactly its size lets a sanitizer see any read past the input. */
static int test_exact_copy(const uint8_t* input, size_t size) {
  uint8_t* copy = malloc(size);
  if (size > 0) memcpy(copy, input, size);
  if (__msan_unpoison) __msan_unpoison(copy, size);
  const int verdict = LLVMFuzzerTestOneInput(copy, size);
  free(copy);
  return verdict;
}

/* Without a sanitizer, one buffer serves all inputs. It is still a copy, because a harness may
 * write to its input. */
static int test_reused_copy(const uint8_t* input, size_t size) {
  static uint8_t* copy;
  static size_t capacity;
  if (size >= capacity) {
    capacity = 2 * size + LEAST_BUFFER_BYTES;
    free(copy);
    copy = calloc(capacity, 1);
  }
  memcpy(copy, input, size);
  /* A read past the end must not see an earlier input, or a crash that it causes would not repeat.
   */
  memset(copy + size, 0, capacity - size < CLEARED_BYTES ? capacity - size : CLEARED_BYTES);
  return LLVMFuzzerTestOneInput(copy, size);
}

static _Noreturn void run_batches(void) {
  struct ijon_control* control = &ijon_segment->control;
  int (*const test)(const uint8_t*, size_t) =
      __sanitizer_get_allocated_size ? test_exact_copy : test_reused_copy;
  for (ijon_become_persistent();; ijon_begin_persistent_run()) {
    size_t size;
    const uint8_t* input = ijon_current_input(&size);
    if (control->order.wanted)
      ijon_fill_mutation_order();
    else if (test(input, size) == -1)
      control->run_flags |= IJON_RESULT_REJECTED;
    ijon_end_persistent_run();
  }
}

static bool replay_stream(FILE* stream) {
  uint8_t* input = NULL;
  size_t size = 0;
  for (size_t capacity = LEAST_BUFFER_BYTES; !feof(stream) && !ferror(stream); capacity *= 2) {
    uint8_t* larger = realloc(input, capacity);
    if (!larger) abort();
    input = larger;
    size += fread(input + size, 1, capacity - size, stream);
  }
  if (!ferror(stream)) test_exact_copy(input, size);
  free(input);
  return !ferror(stream);
}

static int is_visible(const struct dirent* entry) { return entry->d_name[0] != '.'; }

/* A folder's files run in the order of their names. */
static bool replay_path(const char* path) {
  struct dirent** entries;
  const int count = scandir(path, &entries, is_visible, alphasort);
  bool is_read = true;
  if (count < 0) {
    FILE* file = fopen(path, "rb");
    is_read = file && replay_stream(file);
    if (!is_read) perror(path);
    if (file) fclose(file);
    return is_read;
  }
  for (int index = 0; index < count; index++) {
    char* inner;
    if (asprintf(&inner, "%s/%s", path, entries[index]->d_name) < 0) abort();
    is_read &= replay_path(inner);
    free(inner);
    free(entries[index]);
  }
  free((void*)entries);
  return is_read;
}

int __wrap_main(int argument_count, char** arguments, char** environment) {
  if (!LLVMFuzzerTestOneInput) {
    /* This is an ordinary program that was linked with -fsanitize=fuzzer, as happens when a build
     * system tries the compiler with the project's flags. */
    if (__real_main) {
      if (ijon_segment)
        ijon_segment->control.traits &= ~(uint32_t)(IJON_TRAIT_PERSISTENT | IJON_TRAIT_IN_MEMORY);
      ijon_serve();
      return __real_main(argument_count, arguments, environment);
    }
    fputs("This harness defines no LLVMFuzzerTestOneInput. In C++, declare it extern \"C\".\n",
          stderr);
    return 1;
  }
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argument_count, &arguments);
  ijon_serve();
  if (ijon_is_served()) run_batches();
  bool has_paths = false;
  bool is_read = true;
  for (int index = 1; index < argument_count; index++) {
    /* Skip libFuzzer's flags, such as -runs=1. */
    if (arguments[index][0] == '-') continue;
    has_paths = true;
    is_read &= replay_path(arguments[index]);
  }
  return (has_paths ? is_read : replay_stream(stdin)) ? 0 : 1;
}
