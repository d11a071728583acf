// The lines and functions that a target's stored inputs reach, as a tracefile of lcov.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "inspect/coverage/coverage.h"

namespace ijon {

struct FileCoverage {
  struct Function {
    std::uint32_t line = 0;
    bool is_reached = false;
  };

  std::map<std::uint32_t, bool> lines;  // those that have code, and whether any of it ran
  std::map<std::string, Function> functions;
};

using SourceCoverage = std::map<std::string, FileCoverage>;  // by path

// Leaves out the C++ library and ijon's own code. Throws `Failure` if the build cannot tell which
// lines it has, and warns if it can tell only some.
[[nodiscard]] SourceCoverage source_coverage(const Coverage& coverage, Progress& progress);

struct CoverageTotals {
  std::size_t lines = 0;
  std::size_t lines_reached = 0;
  std::size_t functions = 0;
  std::size_t functions_reached = 0;

  void add(const FileCoverage& file);
};

[[nodiscard]] std::string lcov_tracefile(const SourceCoverage& files);

// What `ijonctl coverage` prints.
[[nodiscard]] std::string coverage_text(const SourceCoverage& files);
[[nodiscard]] std::string coverage_json(const SourceCoverage& files);

}  // namespace ijon
