/* Meets the demand of demand.c in a program that has no LLVMFuzzerTestOneInput. Build systems link
 * such programs with -fsanitize=fuzzer when they try the compiler. This file is in an archive, so
 * it is linked only then. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "shim/base/visibility.h"

IJON_INTERNAL const char ijon_lacks_test_function = 1;

IJON_INTERNAL int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  (void)data, (void)size;
  abort();
}
