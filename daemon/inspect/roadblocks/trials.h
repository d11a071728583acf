// Tries the search's proposals for roadblocks on the probes of the present build, each in a short
// campaign in memory that starts from the corpus. One more campaign, with no annotation, is the
// control of them all. The output folder is not touched.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "inspect/roadblocks/candidates.h"

namespace ijon {

// Gives the leading roadblocks for which there is a proposal their `trial`. One whose suggestion no
// probe can stand for is told so, and leaves its turn to the next. `executions` is the budget of
// each campaign, or none for a few seconds' worth. Throws what Fuzzer throws.
void try_suggestions(const StoredTarget& target, const Findings& findings, const Evidence& evidence,
                     std::optional<std::uint64_t> executions, std::span<Roadblock> roadblocks);

}  // namespace ijon
