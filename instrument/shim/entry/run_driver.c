/* For a program that has its own `main` and passes its test function to the fuzzer. This file is a
 * member of an archive, so it is linked only into programs that call it. */
#include <stdlib.h>

#include "shim/base/visibility.h"
#include "shim/entry/harness.h"

const char ijon_has_run_driver = 1;

IJON_EXPORT int LLVMFuzzerRunDriver(int* argument_count, char*** arguments,
                                    ijon_test_function* test) {
  /* As in libFuzzer, it does not return. */
  exit(ijon_run_harness(argument_count, arguments, test));
}
