/* The virtual state is what IJON_STATE and IJON_CTX set. An edge that is taken in another state
 * counts as another edge. */
#ifndef IJON_SHIM_FEEDBACK_STATE_H
#define IJON_SHIM_FEEDBACK_STATE_H

#include <stdint.h>

#include "protocol.h"

/* The annotation to which ijond credits the edges that are found in this state. */
static inline uint32_t ijon_site_of_state(const struct ijon_state* state) {
  return state->word ? state->site : state->context;
}

#endif
