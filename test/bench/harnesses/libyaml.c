/* Loads the input's documents, and writes each out again. */
#include <stdint.h>
#include <yaml.h>

static int discard(void* context, unsigned char* bytes, size_t size) { /* NOLINT: libyaml's type */
  (void)context, (void)bytes, (void)size;
  return 1;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  yaml_parser_t parser;
  yaml_emitter_t emitter;
  if (!yaml_parser_initialize(&parser)) return 0;
  if (yaml_emitter_initialize(&emitter)) {
    yaml_parser_set_input_string(&parser, data, size);
    yaml_emitter_set_output(&emitter, discard, NULL);
    for (yaml_document_t document; yaml_parser_load(&parser, &document);) {
      const int is_last = !yaml_document_get_root_node(&document);
      if (!yaml_emitter_dump(&emitter, &document) || is_last) break;
    }
    yaml_emitter_delete(&emitter);
  }
  yaml_parser_delete(&parser);
  return 0;
}
