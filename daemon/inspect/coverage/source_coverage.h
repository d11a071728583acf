// The lines, functions and branches of the source that a target's inputs reach.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "inspect/coverage/coverage.h"
#include "program/branches/reach.h"
#include "support/progress.h"

namespace ijon {

struct FileCoverage {
  struct Function {
    std::uint32_t line = 0;
    Reached reached = Reached::no;
  };
  struct Branch {
    bool was_tested = false;
    std::map<std::string, Reached> ways;  // by their text
  };

  std::map<std::uint32_t, Reached> lines;  // those that have code
  std::map<std::string, Function> functions;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Branch> branches;  // by line and column
};

using SourceCoverage = std::map<std::string, FileCoverage>;  // by `plain_path`

// One file can have several spellings, such as src/../a.h and a.h.
[[nodiscard]] std::string plain_path(const std::string& path);

// Leaves out the C++ library and ijon's own code. It is empty if the build does not tell which
// lines it has, and warns if it tells only some. Throws what Symbolizer throws.
[[nodiscard]] SourceCoverage source_coverage(const Coverage& coverage, Progress& progress);

}  // namespace ijon
