#undef IJON_OFF /* This file uses ijon.h's functions, such as ijon_note_cell. */

#include "shim/sessions/replies.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#include "protocol.h"
#include "protocol/reply_shape.h"
#include "shim/sessions/tuning.h"

/* Replies are two sites of IJON_SET, in a file that does not exist. So they are listed, muted and
 * held back in a flood as annotations are. */
static const char site_file[] = "<replies>";
enum { SHAPE_LINE = 1, SEQUENCE_LINE = 2 };

/* A server that replies without end must not keep the supervisor from its other work. */
enum { CHUNK_BYTES = 1 << 16, MOST_CHUNKS = 64 };

static int source = -1;
static bool is_source_a_stream;
static uint8_t start[IJON_SHAPED_REPLY_BYTES];
static size_t start_size;

static int transcript = -1;
static size_t transcript_bytes;

void ijon_open_transcript(const char* path) {
  if (!path) return;
  transcript = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (transcript < 0)
    ijon_reject_server("cannot have its transcript written to %s: %s", path,
                       strerrordesc_np(errno));
}

void ijon_clear_transcript(void) {
  if (transcript >= 0) IJON_SYSTEM(ftruncate, transcript, 0L);
  transcript_bytes = 0;
}

void ijon_transcribe(enum ijon_event event, const uint8_t* bytes, size_t size) {
  if (transcript < 0) return;
  if (event == IJON_EVENT_REPLY && (transcript_bytes += size) > IJON_MOST_TRANSCRIPT_BYTES) return;
  uint8_t header[IJON_LENGTH_BYTES + 1] = {[IJON_LENGTH_BYTES] = (uint8_t)event};
  for (size_t index = 0; index < IJON_LENGTH_BYTES; index++)
    header[index] = (uint8_t)((size + 1) >> 8 * index);
  const struct iovec parts[] = {{header, sizeof header}, {(void*)bytes, size}};
  IJON_SYSTEM(writev, transcript, parts, IJON_COUNT(parts));
}

void ijon_listen_for_replies(int socket, bool is_stream) {
  source = socket;
  is_source_a_stream = is_stream;
  start_size = 0;
}

int ijon_reply_descriptor(void) { return source; }

void ijon_take_replies(void) {
  static uint8_t chunk[CHUNK_BYTES];
  for (int count = 0; source >= 0 && count < MOST_CHUNKS; count++) {
    const long size = IJON_SYSTEM(recvfrom, source, chunk, sizeof chunk, MSG_DONTWAIT, NULL, NULL);
    if (size < 0 && errno == EAGAIN) return;
    if (size < 0 || (size == 0 && is_source_a_stream)) {
      source = -1;
      return;
    }
    ijon_transcribe(IJON_EVENT_REPLY, chunk, (size_t)size);
    for (long at = 0; at < size && start_size < sizeof start; at++) start[start_size++] = chunk[at];
    if (is_source_a_stream && size < CHUNK_BYTES) return;
  }
}

bool ijon_has_reply(void) { return start_size > 0; }

uint32_t ijon_note_reply(struct ijon_message request, uint32_t shape_before) {
  const uint32_t shape = ijon_shape_of_reply(request, (struct ijon_message){start, start_size});
  start_size = 0;
  ijon_note_cell(site_file, ijon_tag(SHAPE_LINE, IJON_KIND_SET, 0), shape, 0, 0);
  ijon_note_cell(site_file, ijon_tag(SEQUENCE_LINE, IJON_KIND_SET, 0), shape_before, shape, 0);
  return shape;
}
