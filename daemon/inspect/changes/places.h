// Finds the code of a program that a diff has changed.
#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "inspect/source/source_files.h"
#include "program/branches/program.h"
#include "support/diff.h"

namespace ijon {

constexpr const char* no_table_advice =
    "the build has no table of branches. Build it with ijon-cc and -g over a clang that ijon has a "
    "plugin for, and do not strip it";

struct FileLine {
  auto operator<=>(const FileLine&) const = default;

  std::uint32_t file = 0;  // in SourceProgram::files
  std::uint32_t line = 0;
};

struct ChangedCode {
  // The lines that have code, each with its blocks.
  std::map<FileLine, std::vector<BlockId>> lines;
  // The same for the line that is now where code was removed from a function, and none added.
  std::map<FileLine, std::vector<BlockId>> deletions;
  bool has_source_file = false;  // the diff touches one of the program's, or any header
  std::vector<std::string> warnings;
};

// A file of the diff is the program's file of that name that has its text, or else the one whose
// path ends as its own does. A hunk that has moved since the diff was made is found by its text.
[[nodiscard]] ChangedCode find_changed_code(const SourceProgram& program,
                                            std::span<const ChangedFile> diff);

}  // namespace ijon
