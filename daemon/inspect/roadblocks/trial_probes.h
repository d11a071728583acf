// Finds a probe on which a suggestion can be tried, with no rebuild.
#pragma once

#include <optional>

#include "inspect/roadblocks/roadblock.h"
#include "model/placed_annotation.h"
#include "program/probe_table.h"

namespace ijon {

// For a suggestion with an edit: an annotation that records the same, under the same guard, at the
// branch or else on the nearest probe of its function. None if no probe can read what that takes.
[[nodiscard]] std::optional<PlacedAnnotation> on_probes(const ProbeTable& table,
                                                        const SourceBranch& branch,
                                                        const std::string& function,
                                                        const Suggestion& suggestion);

}  // namespace ijon
