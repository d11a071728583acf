#include "inspect/roadblocks/patch.h"

#include <algorithm>
#include <map>
#include <set>

#include "support/error.h"
#include "support/files.h"
#include "support/limits.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t context_lines = 3;
constexpr std::size_t largest_source = 16 * limits::mebibyte;

using Lines = std::vector<std::string_view>;
// The new text of each line that changes, by its index.
using NewLines = std::map<std::size_t, std::string>;

// Each with its line end.
Lines source_lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::optional<NewLines> changes_for(const Lines& lines, std::span<const SourceEdit> edits) {
  // At one place, the include comes first, then closing braces, then the next statement's start.
  enum Order : std::uint8_t { include, closing, opening };
  std::multimap<std::tuple<std::uint32_t, std::uint32_t, Order>, std::string> additions;
  const auto has = [&](std::uint32_t line, std::uint32_t column) {
    return line > 0 && line <= lines.size() && column > 0 && column <= lines[line - 1].size() + 1;
  };
  std::set<std::uint32_t> include_lines;
  for (const auto& [file, place, statement] : edits) {
    if (!has(place.line, place.column) || !has(place.end_line, place.end_column) ||
        place.include_line > lines.size()) {
      return std::nullopt;
    }
    const std::string_view line = lines[place.line - 1];
    const std::string line_end = line.ends_with("\r\n") ? "\r\n" : "\n";
    const std::string before(line.substr(0, place.column - 1));
    const std::string gap =
        before.find_first_not_of(" \t") == std::string::npos ? line_end + before : " ";
    additions.insert(
        {{place.line, place.column, opening}, (place.needs_braces ? "{ " : "") + statement + gap});
    if (place.needs_braces) additions.insert({{place.end_line, place.end_column, closing}, " }"});
    if (place.include_line != 0 && include_lines.insert(place.include_line).second) {
      additions.insert({{place.include_line, 1, include}, "#include <ijon.h>" + line_end});
    }
  }
  NewLines changes;
  // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile views::reverse
  for (auto each = additions.rbegin(); each != additions.rend(); ++each) {
    const std::size_t index = std::get<0>(each->first) - 1;
    changes.try_emplace(index, lines[index])
        .first->second.insert(std::get<1>(each->first) - 1, each->second);
  }
  return changes;
}

std::string marked(char mark, std::string_view line) {
  return mark + std::string(line) +
         (line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

// `growth` is the number of lines that earlier hunks have added.
std::string hunk(const Lines& lines, const NewLines& changes, std::size_t first, std::size_t end,
                 std::size_t& growth) {
  std::string body;
  std::size_t added = 0;
  for (std::size_t index = first; index < end; index++) {
    const auto change = changes.find(index);
    const Lines now =
        change == changes.end() ? Lines{lines[index]} : source_lines_of(change->second);
    const bool stays = now.back() == lines[index];
    if (!stays) body += marked('-', lines[index]);
    for (const std::string_view& line : now)
      body += marked(stays && &line == &now.back() ? ' ' : '+', line);
    added += now.size() - 1;
  }
  const std::size_t new_first = first + std::exchange(growth, growth + added);
  return "@@ -" + std::to_string(first + 1) + "," + std::to_string(end - first) + " +" +
         std::to_string(new_first + 1) + "," + std::to_string(end - first + added) + " @@\n" + body;
}

// patch reads a name up to white space, unless it is in quotes.
std::string file_name(const std::string& name) {
  if (name.find_first_of(" \"\\") == std::string::npos) return name;
  std::string text = "\"";
  for (const char letter : name)
    text += std::string(letter == '"' || letter == '\\' ? "\\" : "") + letter;
  return text + '"';
}

}  // namespace

std::string make_patch(const std::string& name, std::string_view contents,
                       std::span<const SourceEdit> edits) {
  const Lines lines = source_lines_of(contents);
  const std::optional<NewLines> changes = changes_for(lines, edits);
  if (!changes || changes->empty()) return {};
  std::string patch = "--- " + file_name("a/" + name) + "\n+++ " + file_name("b/" + name) + "\n";
  std::size_t growth = 0;
  for (auto change = changes->begin(); change != changes->end();) {
    const std::size_t first = change->first - std::min(change->first, context_lines);
    std::size_t end = change->first;
    for (; change != changes->end() && change->first <= end + context_lines; ++change) {
      end = std::min(change->first + 1 + context_lines, lines.size());
    }
    patch += hunk(lines, *changes, first, end, growth);
  }
  return patch;
}

std::string make_patch(std::span<const SourceEdit> edits) {
  std::map<fs::path, std::vector<SourceEdit>> by_file;
  fs::path base = fs::current_path();
  for (const SourceEdit& edit : edits) {
    std::vector<SourceEdit>& known = by_file[edit.file];
    known.push_back(edit);
    if (fs::path(edit.file).lexically_relative(base).native().starts_with("..")) base = "/";
  }
  std::string patch;
  for (const auto& [file, its_edits] : by_file) {
    try {
      patch += make_patch(file.lexically_relative(base), as_text(read_file(file, largest_source)),
                          its_edits);
    } catch (const Failure&) {
      continue;
    }
  }
  return patch;
}

}  // namespace ijon
