#include "shim/delivery/delivery.h"

#include <errno.h>

#include "shim/delivery/channel.h"

/* The first channel that chooses the target is used. stdin takes any target, so it stays last. */
/* clang-format off */
#define EACH_CHANNEL(apply)  \
  apply(ijon_file_channel)   \
  apply(ijon_stdin_channel)
/* clang-format on */

#define DECLARE(name) extern IJON_INTERNAL const struct ijon_channel name;
#define ADDRESS(name) &(name),
EACH_CHANNEL(DECLARE)
static const struct ijon_channel* const channels[] = {EACH_CHANNEL(ADDRESS) NULL};

static const struct ijon_channel* chosen;

void ijon_prepare_delivery(void) {
  for (const struct ijon_channel* const* channel = channels; *channel && !chosen; channel++)
    if ((*channel)->choose()) chosen = *channel;
}

bool ijon_deliver_bytes(const uint8_t* input, size_t size) { return chosen->deliver(input, size); }

bool ijon_deliver_through_channel(void) {
  size_t size;
  const uint8_t* input = ijon_current_input(&size);
  if (!chosen->deliver(input, size)) return false;
  /* The program must not see an errno that the delivery left behind. */
  errno = 0;
  return true;
}
