// Finds the branches that a corpus reaches but has only taken one way, and what to do about them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inspect/coverage/coverage.h"
#include "inspect/roadblocks/roadblock.h"
#include "inspect/source/source_files.h"

namespace ijon {

// A public function that the harness never calls.
struct UncalledPlace {
  Place place;
  std::size_t hidden_lines = 0;
};

struct Roadblocks {
  // Those that input can turn, then the harness's, the environment's and the dead checks. Within
  // each the most rewarding come first.
  std::vector<Roadblock> list;
  std::string note;                     // what this build cannot tell, and which would
  std::vector<UncalledPlace> uncalled;  // those that hide the most come first
};

// `trial_executions` is the budget of each trial: 0 for no trials, and none for a few seconds'
// worth. Throws what Executor and Symbolizer throw.
[[nodiscard]] Roadblocks find_roadblocks(const StoredTarget& target, const Coverage& coverage,
                                         Symbolizer& names, SourceFiles& sources,
                                         Progress& progress,
                                         std::optional<std::uint64_t> trial_executions = {});

// A stretch of the list with one cause.
struct RoadblockGroup {
  std::string title;
  std::string label;  // to follow a number
  bool is_for_input = false;
  bool is_for_harness = false;
  std::span<const Roadblock> members;
};

[[nodiscard]] std::vector<RoadblockGroup> groups_of(std::span<const Roadblock> list);

// One patch with the suggestions of all these.
[[nodiscard]] std::string patch_for(std::span<const Roadblock> roadblocks);

// As "never true: depth > 400".
[[nodiscard]] std::string missing_text(const Roadblock& roadblock);

[[nodiscard]] std::string_view name_of(TrialOutcome::Result result);

}  // namespace ijon
