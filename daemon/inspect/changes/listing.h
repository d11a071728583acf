// The changed lines, for people and as JSON.
#pragma once

#include <string>
#include <vector>

#include "inspect/changes/changes.h"

namespace ijon {

// Changed lines that follow each other, and of which the same is true.
struct Stretch {
  // Such as "src/parser.c:12-15", or "the deletion at src/parser.c:12".
  [[nodiscard]] std::string text() const;

  ChangedLine first;
  std::uint32_t last_line = 0;
};

[[nodiscard]] std::vector<Stretch> stretches_of(const Changes& changes, Reached reached);

// From the current folder, if it lies below that.
[[nodiscard]] std::string near_path(const std::filesystem::path& path);
// Such as "src/parser.c:12".
[[nodiscard]] std::string near_place(const Place& place);

// Such as "7 of 9 changed lines ran".
[[nodiscard]] std::string changes_headline(const Changes& changes);
// Printable, with at most `limit` stretches of each kind.
[[nodiscard]] std::string changes_text(const Changes& changes, std::size_t limit);
[[nodiscard]] std::string changes_json(const Changes& changes);

}  // namespace ijon
