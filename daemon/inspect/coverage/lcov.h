// Source coverage as a tracefile of lcov, and as `ijonctl coverage` prints it.
#pragma once

#include <string>

#include "inspect/coverage/source_coverage.h"

namespace ijon {

// The format has no word for unknown, so what is unknown is left out.
[[nodiscard]] std::string lcov_tracefile(const SourceCoverage& files);
[[nodiscard]] std::string coverage_text(const SourceCoverage& files);
[[nodiscard]] std::string coverage_json(const SourceCoverage& files);

}  // namespace ijon
