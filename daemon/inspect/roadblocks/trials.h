// Tries suggestions on the probes of the present build, each in a short campaign in memory that
// starts from the corpus. One more campaign, with no suggestion, is the control of them all. The
// output folder is not touched.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "inspect/roadblocks/candidates.h"

namespace ijon {

// Gives the leading roadblocks that have a suggestion their `trial`. One that no probe can read is
// told so, and leaves its turn to the next. `executions` is the budget of
// each campaign, or none for a few seconds' worth. Throws what Fuzzer throws.
void try_suggestions(const StoredTarget& target, const Findings& findings, const Evidence& evidence,
                     std::optional<std::uint64_t> executions, std::span<Roadblock> roadblocks);

}  // namespace ijon
