// What `ijonctl annotate` and `ijonctl unannotate` do to a campaign. Both return a line for the
// user, and throw Failure or UsageError.
#pragma once

#include <string>

#include "search/state/campaign.h"

namespace ijon {

// `place` is FILE:LINE.
std::string annotate(Campaign& campaign, const std::string& place, const std::string& text);

// Removes each annotation on probes that is at that line, or was asked for there.
std::string unannotate(Campaign& campaign, const std::string& place);

}  // namespace ijon
