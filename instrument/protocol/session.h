/* What ijond and ijon-supervisor agree on about servers.
 *
 * ijond starts the supervisor with the server's path, and then its command, as arguments. It names
 * the socket in IJON_SOCKET, as the user gave it to --socket. IJON_SCRATCH names the folder of
 * --scratch, and IJON_SCRATCH_ROOM an empty one for the copies of it. If IJON_TRANSCRIPT names a
 * file, each run's conversation is written there. */
#ifndef IJON_PROTOCOL_SESSION_H
#define IJON_PROTOCOL_SESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A bit of ijon_control.traits: the fork server is a supervisor. */
enum { IJON_TRAIT_SERVER = 1 << 12 };
/* A value of ijon_control.trouble: ijon_segment.stack says why that server cannot be fuzzed, in
 * words that follow its name. */
enum { IJON_TROUBLE_SERVER = 1 << 12 };

/* In a stored session each message is its length, in so many bytes with the lowest first, and then
 * its bytes. */
enum { IJON_LENGTH_BYTES = 4 };

/* Any other file is a session too. */
enum ijon_session_form {
  IJON_SESSION_STORED,
  IJON_SESSION_TEXT, /* each line is a message, with its line ending */
  IJON_SESSION_SINGLE
};

struct ijon_session {
  const uint8_t* input;
  size_t size;
  size_t offset; /* of the next message */
  enum ijon_session_form form;
};

struct ijon_message {
  const uint8_t* bytes;
  size_t size;
};

static inline uint32_t ijon_stored_length(const uint8_t* bytes) {
  return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
         (uint32_t)bytes[3] << 24;
}

static inline bool ijon_is_text_byte(uint8_t byte) {
  return byte >= ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static inline struct ijon_session ijon_open_session(const uint8_t* input, size_t size) {
  struct ijon_session session = {input, size, 0, IJON_SESSION_STORED};
  size_t end = 0;
  while (size - end >= IJON_LENGTH_BYTES &&
         ijon_stored_length(input + end) <= size - end - IJON_LENGTH_BYTES)
    end += IJON_LENGTH_BYTES + ijon_stored_length(input + end);
  if (end == size) return session;
  for (end = 0; end < size && ijon_is_text_byte(input[end]);) end++;
  session.form = end == size ? IJON_SESSION_TEXT : IJON_SESSION_SINGLE;
  return session;
}

/* Returns false when none is left. */
static inline bool ijon_next_message(struct ijon_session* session, struct ijon_message* message) {
  size_t start = session->offset;
  size_t end = session->size;
  if (start >= end) return false;
  if (session->form == IJON_SESSION_STORED) {
    start += IJON_LENGTH_BYTES;
    /* The input may lie in the segment, which the server may have written over since. */
    if (start > end || ijon_stored_length(session->input + session->offset) > end - start)
      return false;
    end = start + ijon_stored_length(session->input + session->offset);
  } else if (session->form == IJON_SESSION_TEXT) {
    for (end = start + 1; end < session->size && session->input[end - 1] != '\n';) end++;
  }
  message->bytes = session->input + start;
  message->size = end - start;
  session->offset = end;
  return true;
}

#endif
