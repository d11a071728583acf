// Two ways to find roadblocks, for what the build allows.
#pragma once

#include <vector>

#include "inspect/roadblocks/comparisons.h"
#include "inspect/source/source_files.h"
#include "triage/symbolizer.h"

namespace ijon {

struct Findings {
  const Coverage& coverage;
  const Comparisons& comparisons;
  Symbolizer& names;
  SourceFiles& sources;
  Progress& progress;
};

struct RoadblockCandidate {
  Place place;
  std::uint32_t input = 0;
  const SeenComparison* comparison = nullptr;
  bool is_in_loop = false;
  double hidden_edges = 0;  // these two as in Roadblock
  std::uint64_t reachable_edges = 0;
};

// One for each line of source, from the control-flow graph.
[[nodiscard]] std::vector<RoadblockCandidate> candidates_by_branch(const Findings& findings);

// One for each function that ran in part. Its hidden edges are those in the function itself.
[[nodiscard]] std::vector<RoadblockCandidate> candidates_by_function(const Findings& findings);

}  // namespace ijon
