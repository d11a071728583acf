/* State behind two pointers: a connection whose peer must answer forty challenges in a row. A wrong
 * answer starts the handshake again. */
#include <ijon.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef LEVEL
#define LEVEL 1
#endif

enum { ROUNDS = 40 };

struct handshake {
  uint32_t nonce;
  uint16_t round;
};

struct connection {
  size_t received;
  uint32_t checksum;
  struct handshake* handshake;
};

static uint8_t accepts[ROUNDS][256];

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  (void)argc, (void)argv;
  for (uint32_t round = 0, rng = LEVEL; round < ROUNDS; round++) {
    rng = rng * 22695477u + 1u;
    accepts[round][rng >> 24] = 1;
  }
  return 0;
}

__attribute__((noinline)) static void receive(struct connection* connection, uint8_t answer) {
  connection->received++;
  connection->checksum = connection->checksum * 31 + answer;
  connection->handshake->nonce = connection->handshake->nonce * 69069 + answer;
  const int is_right = accepts[connection->handshake->round][answer];
  connection->handshake->round = (uint16_t)((connection->handshake->round + 1) * is_right);
  IJON_SET(connection->handshake->round);
  if (connection->handshake->round == ROUNDS) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  struct connection* connection = calloc(1, sizeof *connection);
  connection->handshake = calloc(1, sizeof *connection->handshake);
  for (size_t i = 0; i < size; i++) receive(connection, data[i]);
  free(connection->handshake);
  free(connection);
  return 0;
}
