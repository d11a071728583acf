/* The shape of a server's reply: a number that stands for its kind, and ignores its details. No
 * protocol is parsed. Most put the kind first, as a status code, a word or a few bytes. */
#ifndef IJON_PROTOCOL_REPLY_SHAPE_H
#define IJON_PROTOCOL_REPLY_SHAPE_H

#include "protocol/session.h"

enum {
  /* Of a reply, and of the request in which its bytes are sought. */
  IJON_SHAPED_REPLY_BYTES = 32,
  IJON_SHAPED_REQUEST_BYTES = 256,
  IJON_BINARY_SHAPE_BYTES = 4,
  IJON_STATUS_DIGITS = 3,
  /* A status code is its own shape, and silence is 0. Every other shape is at least this. */
  IJON_LEAST_HASHED_SHAPE = 1000
};

static inline bool ijon_is_digit(uint8_t byte) { return byte >= '0' && byte <= '9'; }

/* Whether the request holds these bytes. Such an echo tells nothing about the server. */
static inline bool ijon_is_echo(struct ijon_message request, const uint8_t* bytes, size_t size) {
  for (size_t at = 0; at + size <= request.size && at < IJON_SHAPED_REQUEST_BYTES; at++) {
    size_t same = 0;
    while (same < size && request.bytes[at + same] == bytes[same]) same++;
    if (same == size) return true;
  }
  return false;
}

static inline size_t ijon_end_of_word(struct ijon_message text, size_t start) {
  while (start < text.size && text.bytes[start] > ' ') start++;
  return start;
}

/* The status code at `start`, or 0. */
static inline uint32_t ijon_status_at(struct ijon_message text, size_t start) {
  uint32_t code = 0;
  size_t end = start;
  for (; end < text.size && ijon_is_digit(text.bytes[end]); end++)
    code = code * 10 + text.bytes[end] - '0';
  return end - start == IJON_STATUS_DIGITS ? code : 0;
}

static inline uint32_t ijon_mix_shape(uint32_t shape, uint32_t part) {
  return (shape ^ part) * 0x01000193U;
}

/* The first word, in which all numbers count as the same. */
static inline uint32_t ijon_hash_of_text(struct ijon_message request, struct ijon_message text) {
  const size_t end = ijon_end_of_word(text, 0);
  uint32_t hash = 1;
  if (ijon_is_echo(request, text.bytes, end)) return hash;
  for (size_t at = 0; at < end; at++)
    if (!ijon_is_digit(text.bytes[at])) hash = ijon_mix_shape(hash, text.bytes[at]);
  return hash;
}

/* The first few bytes, without those pairs that repeat the request, as an identifier does. */
static inline uint32_t ijon_hash_of_binary(struct ijon_message request, struct ijon_message reply) {
  uint32_t hash = 2;
  for (size_t at = 0; at < reply.size && at < IJON_BINARY_SHAPE_BYTES; at += 2) {
    const size_t size = at + 1 < reply.size ? 2 : 1;
    const uint32_t pair = (uint32_t)reply.bytes[at] << 8 | reply.bytes[at + size - 1];
    hash = ijon_mix_shape(hash, ijon_is_echo(request, reply.bytes + at, size) ? 1U << 16 : pair);
  }
  return hash;
}

static inline uint32_t ijon_shape_of_reply(struct ijon_message request, struct ijon_message reply) {
  if (reply.size == 0) return 0;
  if (reply.size > IJON_SHAPED_REPLY_BYTES) reply.size = IJON_SHAPED_REPLY_BYTES;
  bool is_text = true;
  for (size_t at = 0; at < reply.size && at < 2 * (size_t)IJON_BINARY_SHAPE_BYTES; at++)
    is_text = is_text && ijon_is_text_byte(reply.bytes[at]);
  if (is_text) {
    /* The code comes first in FTP and SMTP, and second in HTTP, RTSP and IRC. */
    const uint32_t first = ijon_status_at(reply, 0);
    const uint32_t code = first ? first : ijon_status_at(reply, ijon_end_of_word(reply, 0) + 1);
    if (code) return code;
  }
  const uint32_t hash =
      is_text ? ijon_hash_of_text(request, reply) : ijon_hash_of_binary(request, reply);
  return IJON_LEAST_HASHED_SHAPE + (hash ^ hash >> 16) % (1U << 16);
}

#endif
