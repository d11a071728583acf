/* A channel is a way to get an input to a program that reads it through the system, such as stdin
 * or a file. To add one, define a `const struct ijon_channel` with IJON_INTERNAL in a file of its
 * own, and name it in the list in delivery.c. */
#ifndef IJON_SHIM_DELIVERY_CHANNEL_H
#define IJON_SHIM_DELIVERY_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shim/base/visibility.h"

struct ijon_channel {
  /* Called once, in the fork server before its first child. Returns whether the target takes its
   * inputs through this channel, and if so prepares it. */
  bool (*choose)(void);

  /* Makes this the input that the program reads next. It is called before each run: in the fork
   * server for a child's first run, and in a persistent child for its later ones. On failure it
   * returns false with errno set. */
  bool (*deliver)(const uint8_t* input, size_t size);
};

#endif
