/* Parses the input into a tree, with its entities replaced. It loads no other file. */
#include <libxml/parser.h>
#include <stdint.h>

static void ignore_error(void* context, const char* format, ...) { (void)context, (void)format; }

static xmlParserInputPtr load_nothing(const char* address, const char* id,
                                      xmlParserCtxtPtr context) {
  (void)address, (void)id, (void)context;
  return NULL;
}

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  (void)count, (void)arguments;
  xmlInitParser();
  xmlSetGenericErrorFunc(NULL, ignore_error);
  xmlSetExternalEntityLoader(load_nothing);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  xmlFreeDoc(xmlReadMemory((const char*)data, (int)size, NULL, NULL,
                           XML_PARSE_NOENT | XML_PARSE_DTDATTR | XML_PARSE_NONET));
  xmlResetLastError();
  return 0;
}
