/* Runs a harness on one file, and makes those of its allocations fail whose numbers follow the
 * file's name. It has no part of ijon in it. Link it with --wrap for each function below. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
__attribute__((weak)) int LLVMFuzzerInitialize(int* count, char*** arguments);

enum { MOST_BYTES = 1 << 16 };

static char** numbers;
static long calls;

static bool fails(void) {
  if (!numbers) return false;
  calls++;
  for (char** number = numbers; *number; number++)
    if (strtol(*number, NULL, 10) == calls) return true;
  return false;
}

#define WRAP(name, parameters, arguments, can_fail) \
  void* __real_##name parameters;                   \
  void* __wrap_##name parameters { return (can_fail) && fails() ? NULL : __real_##name arguments; }

WRAP(malloc, (size_t size), (size), true)
WRAP(calloc, (size_t count, size_t size), (count, size), true)
WRAP(realloc, (void* block, size_t size), (block, size), size > 0)
WRAP(strdup, (const char* text), (text), true)

int main(int count, char** arguments) {
  static uint8_t input[MOST_BYTES];
  FILE* file = count > 1 ? fopen(arguments[1], "rb") : NULL;
  if (!file) return 2;
  const size_t size = fread(input, 1, sizeof input, file);
  fclose(file);
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&count, &arguments);
  numbers = arguments + 2;
  return LLVMFuzzerTestOneInput(input, size);
}
