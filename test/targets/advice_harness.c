/* A decoder, and a harness that never varies its buffer or sets its callbacks. A comment names each
 * branch for the test. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
#define SAY(text) (puts(text), puts(""))

typedef void (*Callback)(const char*);

typedef struct {
  int version;
  Callback on_start, on_note;
} Hooks;

typedef struct {
  Hooks hooks;
  struct {
    Callback on_end;
  } inner;
  union {
    Callback on_error;
    long unused;
  } either;
  Callback by_kind[2];
  const Hooks* more;
} Decoder;

APART static void take_start(const char* text) { SAY(text); }

APART static void notify(const Decoder* decoder, size_t kind) {
  if (decoder->hooks.on_start) decoder->hooks.on_start("start");
  if (decoder->hooks.on_note) decoder->hooks.on_note("note");      /* nested */
  if (decoder->inner.on_end) decoder->inner.on_end("end");         /* nameless */
  if (decoder->either.on_error) decoder->either.on_error("error"); /* union */
  if (decoder->by_kind[kind]) decoder->by_kind[kind]("kind");      /* array */
  if (decoder->more->on_note) decoder->more->on_note("more");      /* pointed */
}

APART void decode(const void* hooks, const uint8_t* data, size_t size, char* out, size_t* room) {
  Decoder decoder = {.more = hooks};
  memcpy(&decoder.hooks, hooks, sizeof decoder.hooks);
  notify(&decoder, size % 2);
  const char* const end = out + *room;
  const size_t block = size > 0 ? 4096 + data[0] : 4096;
  if (*room > 5000) SAY("roomy"); /* room */
  for (size_t at = 0; at < size && at < 100; at++) {
    if ((size_t)(end - out) >= block) SAY("direct"); /* room left */
    *out++ = (char)data[at];
  }
  if (size > 0 && data[0] * size > 2000000) SAY("long"); /* length */
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 200) return 0;
  const Hooks hooks = {.version = 1, .on_start = take_start};
  char out[600];
  size_t room = sizeof out;
  decode(&hooks, data, size, out, &room);
  return 0;
}
