// The lines of code that has no branch table, from the debug information of its addresses.
#pragma once

#include "inspect/coverage/source_coverage.h"

namespace ijon {

// `blocks` are of the coverage's graph. Throws what Symbolizer throws.
[[nodiscard]] SourceCoverage lines_by_address(const BlockCoverage& coverage,
                                              std::span<const BlockId> blocks, Progress& progress);

}  // namespace ijon
