#include "program/tables/table_lines.h"

#include <algorithm>

namespace ijon {
std::vector<std::string_view> parts_of(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

TableLine::TableLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.empty()) return;
  letter_ = line[0];
  fields_ = parts_of(line.substr(std::min<std::size_t>(line.size(), 2)), '\t');
}

}  // namespace ijon
