/* Parses the input, and emits its events again. */
#include <yaml.h>

#include "digest.h"

static int take_output(void* context, unsigned char* bytes, size_t size) {
  (void)context;
  digest(bytes, size);
  return 1;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  yaml_parser_t parser;
  yaml_emitter_t emitter;
  if (!yaml_parser_initialize(&parser)) return 0;
  if (yaml_emitter_initialize(&emitter)) {
    yaml_parser_set_input_string(&parser, data, size);
    yaml_emitter_set_output(&emitter, take_output, NULL);
    yaml_event_t event;
    while (yaml_parser_parse(&parser, &event)) {
      const int is_last = event.type == YAML_STREAM_END_EVENT;
      if (!yaml_emitter_emit(&emitter, &event) || is_last) break;
    }
    digest(&parser.problem_mark, sizeof parser.problem_mark);
    yaml_emitter_delete(&emitter);
  }
  yaml_parser_delete(&parser);
  return 0;
}
