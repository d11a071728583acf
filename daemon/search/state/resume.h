// Going on from what an earlier start saved. Feedback is never saved, so every saved input runs
// once more, and the maps are rebuilt from those runs. That also works after a rebuild.
#pragma once

#include "search/state/shared_state.h"

namespace ijon {

// Takes in the run of a saved queue entry or best input.
void restore_input(SharedState& state, const PendingInput& input, const Find& find,
                   const Observation& observation);

// Once all have run. A saved best input that no slot holds any longer moves to the queue.
void finish_resuming(SharedState& state);

}  // namespace ijon
