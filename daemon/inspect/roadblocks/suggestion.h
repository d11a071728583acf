// Words the advice for a branch. The search's proposals come first; the rules here are for what it
// has none for, such as strings. There is a patch only where the compiler pass has found the
// arguments safe to read.
#pragma once

#include "inspect/roadblocks/evidence.h"
#include "inspect/roadblocks/roadblock.h"

namespace ijon {

// Why a way is probably closed for good.
enum class DeadReason : std::uint8_t { none, assertion, far, no_such_value, still, filtered };

// A closed way, and what is known of why.
struct JudgedWay {
  ClosedWay way;
  const SeenComparison* comparison = nullptr;
  Cause cause = Cause::input;
  bool needs_allocation = false;  // as in WayCause
  DeadReason dead_reason = DeadReason::none;
  std::optional<Remedy> remedy;
  std::optional<std::uint64_t> buffer_length;  // of the harness's, where that is what it tests
};

constexpr std::string_view no_known_annotation =
    "No annotation here is known to be both safe and useful. Find where the values that it tests "
    "are set, or give a seed that turns it.";

// The result has no patch yet.
[[nodiscard]] Suggestion suggest(const Evidence& evidence, const JudgedWay& judged);

// The distance to the way in the source's own words, if it has those. `macro` is what the search
// proposes; the source decides the direction, since the optimiser may have swapped the sides.
[[nodiscard]] std::optional<Suggestion> suggest_distance(const SourceBranch& branch, const Way& way,
                                                         const std::string& macro);

// Whether it tests the size of a container or a string.
[[nodiscard]] bool tests_size(const SourceBranch& branch);

// For a build with no branch table, from what the hooks saw; that may be null.
[[nodiscard]] Suggestion suggest_from_hooks(const SeenComparison* comparison);

}  // namespace ijon
