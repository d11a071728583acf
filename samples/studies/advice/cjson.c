/* Parses the input as JSON, and prints it again. */
#include <cJSON.h>
#include <string.h>

#include "digest.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  cJSON* value = cJSON_ParseWithLength((const char*)data, size);
  char* text = value ? cJSON_Print(value) : NULL;
  digest(text, text ? strlen(text) : 0);
  cJSON_free(text);
  cJSON_Delete(value);
  return 0;
}
