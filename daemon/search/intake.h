#pragma once

#include "search/state/import_queue.h"
#include "search/workshop.h"
#include "support/task.h"

namespace ijon {

// Runs some of the inputs in the campaign's inbox: stored ones to rebuild their feedback, seeds to
// be kept whole, and others' finds to be judged. If it is abandoned, what has not run goes back.
Task take_in(Workshop& workshop, std::vector<PendingInput> arrivals);

}  // namespace ijon
