/* Runs the input as a script. */
#include <mujs.h>
#include <stdlib.h>
#include <string.h>

#include "digest.h"

static void take_report(js_State* state, const char* message) {
  (void)state;
  digest(message, strlen(message));
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  char* script = malloc(size + 1);
  if (!script) return 0;
  memcpy(script, data, size);
  script[size] = '\0';
  js_State* state = js_newstate(NULL, NULL, 0);
  if (state) {
    js_setreport(state, take_report);
    const int has_failed = js_dostring(state, script);
    digest(&has_failed, sizeof has_failed);
    js_freestate(state);
  }
  free(script);
  return 0;
}
