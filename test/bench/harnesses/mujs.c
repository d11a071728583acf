/* Runs the input as a script, with limited memory. */
#include <mujs.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 4 << 20 };

static void* allocate(void* total, void* block, int size) {
  if (size == 0) {
    free(block);
    return NULL;
  }
  *(size_t*)total += (size_t)size;
  return *(size_t*)total > MOST_BYTES ? NULL : realloc(block, (size_t)size);
}

static void ignore_report(js_State* state, const char* message) { (void)state, (void)message; }

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  size_t total = 0;
  char* script = strndup((const char*)data, size);
  js_State* state = script ? js_newstate(allocate, &total, 0) : NULL;
  if (state) {
    js_setreport(state, ignore_report);
    js_dostring(state, script);
    js_freestate(state);
  }
  free(script);
  return 0;
}
