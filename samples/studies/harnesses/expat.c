/* Parses the input as XML with namespaces, and takes its elements and text. */
#include <expat.h>
#include <string.h>

#include "digest.h"

static void take_name(void* context, const char* name) {
  (void)context;
  digest(name, strlen(name));
}

static void take_element(void* context, const char* name, const char** attributes) {
  take_name(context, name);
  for (; *attributes; attributes++) take_name(context, *attributes);
}

static void take_text(void* context, const char* text, int length) {
  (void)context;
  digest(text, (size_t)length);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  XML_Parser parser = XML_ParserCreateNS(NULL, '!');
  if (!parser) return 0;
  XML_SetHashSalt(parser, 1);
  XML_SetElementHandler(parser, take_element, take_name);
  XML_SetCharacterDataHandler(parser, take_text);
  XML_Parse(parser, (const char*)data, (int)size, XML_TRUE);
  const enum XML_Error error = XML_GetErrorCode(parser);
  digest(&error, sizeof error);
  XML_ParserFree(parser);
  return 0;
}
