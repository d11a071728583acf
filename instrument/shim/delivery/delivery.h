/* Gets each input to the program: in memory if it fetches inputs itself (memory.h), and otherwise
 * through one of the channels (channel.h). */
#ifndef IJON_SHIM_DELIVERY_DELIVERY_H
#define IJON_SHIM_DELIVERY_DELIVERY_H

#include <stdbool.h>

#include "shim/delivery/memory.h"

#pragma GCC visibility push(hidden)

/* Chooses the channel. The fork server calls this once, before its first run. */
void ijon_prepare_delivery(void);

/* Both deliver through that channel: the first any bytes, and the second the current input. */
bool ijon_deliver_bytes(const uint8_t* input, size_t size);
bool ijon_deliver_through_channel(void);

/* Delivers the current input. On failure it returns false with errno set, and the caller must end
 * the process. An input in memory costs no call. */
static inline bool ijon_deliver(void) {
  return ijon_takes_input_from_memory() || ijon_deliver_through_channel();
}

#pragma GCC visibility pop

#endif
