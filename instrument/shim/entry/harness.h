/* `main` for a libFuzzer harness. Under ijond it runs one input after another. Started by hand, it
 * replays the given files or stdin, and hands any other command line to ijond.
 */
#ifndef IJON_SHIM_ENTRY_HARNESS_H
#define IJON_SHIM_ENTRY_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#include "shim/base/visibility.h"

#pragma GCC visibility push(hidden)

/* Its address is null unless the program was linked as a harness. */
extern const char ijon_has_harness IJON_OPTIONAL;
/* Its address is null unless the program calls LLVMFuzzerRunDriver. */
extern const char ijon_has_run_driver IJON_OPTIONAL;

/* Its address is null unless the program was linked as a harness and has no test function. */
extern const char ijon_lacks_test_function IJON_OPTIONAL;

typedef int ijon_test_function(const uint8_t* data, size_t size);

/* Does all of the above with `test` for LLVMFuzzerTestOneInput. Returns the exit status. */
int ijon_run_harness(int* argument_count, char*** arguments, ijon_test_function* test);

#pragma GCC visibility pop

#endif
