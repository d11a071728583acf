/* Splits its input into words on the heap, and frees them all. Under ASan it shows what the checks
 * for leaks cost a harness that has none. With -D CACHE it also keeps the last word in a global, so
 * that many runs allocate more than they free. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 64 };

static char* volatile last_word;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  char* volatile words[MOST_WORDS];
  size_t count = 0;
  for (size_t start = 0, end = 0; end < size && count < MOST_WORDS; end++) {
    if (data[end] > ' ' && end + 1 < size) continue;
    words[count++] = strndup((const char*)&data[start], end - start);
    start = end + 1;
  }
  free(last_word);
  last_word = NULL;
#ifdef CACHE
  if (count > 1) last_word = words[--count];
#endif
  while (count > 0) free(words[--count]);
  return 0;
}
