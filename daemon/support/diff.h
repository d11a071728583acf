// Reads a unified diff, as git and diff write it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ijon {

// A stretch of a file as it is after the change.
struct Hunk {
  // Lines that were added, removed or both, with no unchanged line between them.
  struct Edit {
    std::uint32_t offset = 0;  // in `lines`
    std::uint32_t added = 0;
    bool has_removed = false;
  };

  std::uint32_t first_line = 0;
  std::vector<std::string> lines;  // without their ends
  std::vector<Edit> edits;
};

struct ChangedFile {
  std::string path;  // its new name, with whatever prefix the diff gives it
  std::vector<Hunk> hunks;
};

// Leaves out the files that were deleted, or only renamed. Text around the files, such as a
// commit's message, is passed over. Throws `UsageError` if the text is neither blank nor such a
// diff.
[[nodiscard]] std::vector<ChangedFile> parse_diff(std::string_view text);

}  // namespace ijon
