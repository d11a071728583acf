/* Parses the input as HTTP requests or responses, and each request's URL. */
#include <http_parser.h>

#include "digest.h"

static int take_text(http_parser* parser, const char* text, size_t size) {
  (void)parser;
  digest(text, size);
  return 0;
}

static int take_url(http_parser* parser, const char* text, size_t size) {
  struct http_parser_url url;
  http_parser_url_init(&url);
  http_parser_parse_url(text, size, parser->method == HTTP_CONNECT, &url);
  digest(&url, sizeof url);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const http_parser_settings settings = {.on_url = take_url,
                                         .on_header_field = take_text,
                                         .on_header_value = take_text,
                                         .on_body = take_text};
  http_parser parser;
  http_parser_init(&parser, HTTP_BOTH);
  const size_t taken = http_parser_execute(&parser, &settings, (const char*)data, size);
  digest(&taken, sizeof taken);
  return 0;
}
