// Writes the insertion of annotations as a unified diff.
#pragma once

#include <span>
#include <string>

#include "program/branches/program.h"

namespace ijon {

struct SourceEdit {
  std::string file;
  Insertion place;
  std::string statement;
};

// For `patch -p1`: in the current folder if all the files lie below that, and else in /. A file
// that cannot be read, or lacks the place of an edit, is left out.
[[nodiscard]] std::string make_patch(std::span<const SourceEdit> edits);

// The same for one file with these contents, which the patch calls `name`.
[[nodiscard]] std::string make_patch(const std::string& name, std::string_view contents,
                                     std::span<const SourceEdit> edits);

}  // namespace ijon
