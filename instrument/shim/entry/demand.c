/* Linked before a harness's own files, so that the linker draws LLVMFuzzerTestOneInput out of a
 * static library, and keeps a shared one under --as-needed. The shim's other references to that
 * function are weak, and do neither. */
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

__attribute__((used)) static int (*const demanded)(const uint8_t*, size_t) = LLVMFuzzerTestOneInput;
