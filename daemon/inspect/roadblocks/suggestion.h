// Chooses what to advise for a branch. It names an annotation in full only where the compiler pass
// has found its arguments safe to read.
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
  DeadReason dead_reason = DeadReason::none;
  std::optional<Remedy> remedy;
  std::optional<std::uint64_t> buffer_length;  // of the harness's, where that is what it tests
};

// The result has no patch yet.
[[nodiscard]] Suggestion suggest(const Evidence& evidence, const JudgedWay& judged);

// For a build with no branch table, from what the hooks saw; that may be null.
[[nodiscard]] Suggestion suggest_from_hooks(const SeenComparison* comparison);

}  // namespace ijon
