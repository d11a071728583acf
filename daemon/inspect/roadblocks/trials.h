// Tries the search's proposals for roadblocks on the probes of the present build, each in a short
// campaign in memory that starts from the corpus. One more campaign, with no annotation, is the
// control of them all. The output folder is not touched.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "inspect/roadblocks/candidates.h"

namespace ijon {

// Makes the leading roadblocks' suggestions of the search's proposals, and gives the first few
// their `trial`. The suggestion of those is then what did best. An annotation that did nothing does
// not lead it. `executions` is the budget of each campaign: 0 for no trials, or none for a few
// seconds' worth. Throws what Fuzzer throws.
void advise_and_try(const StoredTarget& target, const Findings& findings, const Evidence& evidence,
                    std::optional<std::uint64_t> executions, std::span<Roadblock> roadblocks);

}  // namespace ijon
