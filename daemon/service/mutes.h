// From FILE:LINE, as a person types it, to the mutes of a target.
#pragma once

#include <string>
#include <vector>

#include "model/checkpoint.h"

namespace ijon {

// Mutes or unmutes the sites at `place`, whose file may have fewer or more leading folders than
// the compiler saw. Throws `UsageError` if it is not FILE:LINE, and `Failure` if it names no site.
void set_muted(std::vector<Mute>& mutes, const std::vector<SiteSummary>& sites,
               const std::string& place, bool muted);

// Moves each mute to the line that its annotation has after a rebuild. The new line is known only
// if the file has the same kinds of annotation in the same order as before; otherwise the mute
// stays on its line.
void follow_moved_sites(std::vector<Mute>& mutes, const std::vector<SiteSummary>& before,
                        const std::vector<SiteSummary>& after);

}  // namespace ijon
