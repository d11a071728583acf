/* `main` for a harness that has none. --wrap=main leaves it unused, but lld 14 wants it defined. It
 * is in an archive, so that a `main` of the program's own comes first. */
#include <stdio.h>

__attribute__((weak)) int main(void) {
  fputs("This harness defines no LLVMFuzzerTestOneInput. In C++, declare it extern \"C\".\n",
        stderr);
  return 1;
}
