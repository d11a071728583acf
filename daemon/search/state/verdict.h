#pragma once

#include "search/state/shared_state.h"

namespace ijon {

// Fills in `verdict` and `stall`, from the state and from the summary's other figures.
void judge(const SharedState& state, SiteIndex index, SiteSummary& summary);

}  // namespace ijon
