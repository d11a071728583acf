// Two ways to find roadblocks, for what the build allows. Both leave out the source's lines and the
// patch, and return them in no order.
#pragma once

#include <vector>

#include "inspect/roadblocks/evidence.h"
#include "inspect/roadblocks/roadblock.h"

namespace ijon {

struct Findings {
  const Coverage& coverage;
  const Comparisons& comparisons;
  Symbolizer& names;
  Progress& progress;
};

// One for each line of source, from the table of the compiler pass.
[[nodiscard]] std::vector<Roadblock> roadblocks_by_branch(const Findings& findings,
                                                          const Evidence& evidence);

// One for each function that ran in part. Its hidden edges are those in the function itself.
[[nodiscard]] std::vector<Roadblock> roadblocks_by_function(const Findings& findings);

}  // namespace ijon
