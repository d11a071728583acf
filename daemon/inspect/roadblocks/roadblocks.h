// The branches that a corpus reaches but has only taken one way.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "inspect/roadblocks/suggestion.h"
#include "inspect/source/source_files.h"
#include "triage/symbolizer.h"

namespace ijon {

struct Roadblock {
  Place place;
  std::uint64_t hidden_edges = 0;     // each shared out among the roadblocks that lead to it
  std::uint64_t reachable_edges = 0;  // the same edges, each in full
  std::filesystem::path input;        // one that gets there
  std::string left;                   // the operands that came nearest; empty if unknown
  std::string right;
  Suggestion suggestion;
  std::uint32_t first_line = 0;  // of `source`
  std::vector<std::string> source;
};

struct Roadblocks {
  std::vector<Roadblock> list;  // the most rewarding first
  std::string note;             // what this build cannot tell, and which would
};

// Throws what Executor and Symbolizer throw.
[[nodiscard]] Roadblocks find_roadblocks(const StoredTarget& target, const Coverage& coverage,
                                         Symbolizer& names, SourceFiles& sources,
                                         Progress& progress);

}  // namespace ijon
