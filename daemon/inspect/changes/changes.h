// Which changed lines a target's inputs reach, and what stands before the others.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inspect/coverage/coverage.h"
#include "inspect/roadblocks/roadblock.h"
#include "program/branches/reach.h"
#include "support/diff.h"

namespace ijon {

// What keeps the inputs from a line.
struct Barrier {
  Place place;
  std::string reason;          // such as "never true: depth > 400"
  std::optional<Cause> cause;  // unset if it is no roadblock
  std::string advice;
};

struct ChangedLine {
  Place place;
  Reached reached = Reached::no;
  bool is_deletion = false;            // it has not changed, but code beside it was removed
  std::optional<std::size_t> barrier;  // in Changes::barriers, if it never ran
};

struct Changes {
  std::vector<ChangedLine> lines;  // by file and line
  std::vector<Barrier> barriers;
};

// A target's folder keeps the last diff that it was fuzzed with. Both throw `Failure`.
void store_diff(const TargetFolder& folder, std::string_view text);
[[nodiscard]] std::optional<std::vector<ChangedFile>> stored_diff(const TargetFolder& folder);

// Throws `Failure` if the build has no table of branches, and what `find_roadblocks` throws.
[[nodiscard]] Changes find_changes(const StoredTarget& target, const Coverage& coverage,
                                   std::span<const ChangedFile> diff, Progress& progress);

}  // namespace ijon
