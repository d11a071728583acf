// Turns a campaign's state into the plain values that are saved and shown.
#pragma once

#include "model/checkpoint.h"
#include "search/state/shared_state.h"

namespace ijon {

// Has the inputs that were found since the last call, and the present figures.
Checkpoint take_checkpoint(SharedState& state);

}  // namespace ijon
