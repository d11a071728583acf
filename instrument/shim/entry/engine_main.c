/* `main` of libijon-engine.a, for a harness that a plain compiler links. */
#include <stddef.h>
#include <stdint.h>

#include "shim/feedback/fence.h"

IJON_FENCE();

int __wrap_main(int argument_count, char** arguments, char** environment);
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

/* The harness's other references are weak, and so would not draw it out of a static library. */
__attribute__((used)) static int (*const required)(const uint8_t*, size_t) = LLVMFuzzerTestOneInput;

int main(int argument_count, char** arguments, char** environment) {
  return __wrap_main(argument_count, arguments, environment);
}
