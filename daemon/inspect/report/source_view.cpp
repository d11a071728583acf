#include "inspect/report/source_view.h"

#include <algorithm>

#include "support/hash.h"
#include "support/text.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_line = 500;
constexpr std::size_t most_open_lines = 400;

constexpr std::array<const char*, 3> styles{"unreached", "unknown", "reached"};

}  // namespace

void SourceView::add_coverage(const SourceCoverage& coverage) {
  for (const auto& [path, file] : coverage) files_[path].reached = file.lines;
}

std::string SourceView::full_name(const std::string& file, const fs::path& directory) const {
  std::string tail = fs::path(file).lexically_normal();
  while (tail.starts_with("../")) tail.erase(0, 3);
  for (const auto& [name, content] : files_) {
    const std::string normal = fs::path(name).lexically_normal();
    if (normal == tail || normal.ends_with("/" + tail)) return name;
  }
  return directory / file;
}

std::string SourceView::anchor(const std::string& file, std::uint32_t line) const {
  return prefix_ + "-" + std::to_string(content_hash(as_bytes(file), line));
}

Html SourceView::mark(const std::string& file, std::uint32_t line, const Html& note) {
  if (line == 0) return "no line";
  const std::string path = plain_path(file);
  files_[path].notes[line] += note;
  return tag("a", {{"href", "#" + anchor(path, line)}, {"title", file}},
             fs::path(file).filename().string() + ":" + std::to_string(line));
}

Html SourceView::render_lines(const std::string& name, const File& file,
                              std::span<const std::string> lines) const {
  Html list;
  for (std::uint32_t line = 1; line <= lines.size(); line++) {
    const auto reached = file.reached.find(line);
    const char* style = reached == file.reached.end()
                            ? "plain"
                            : styles.at(static_cast<std::size_t>(reached->second));
    const std::string& whole = lines[line - 1];
    const Html text = whole.size() > longest_line ? whole.substr(0, longest_line) + "…" : whole;
    const auto note = file.notes.find(line);
    list += note == file.notes.end()
                ? styled("li", style, text)
                : tag("li", {{"class", style}, {"id", anchor(name, line)}}, text + note->second);
  }
  return styled("ol", "source", list);
}

Html SourceView::render(SourceFiles& sources) const {
  Html all;
  for (const auto& [name, file] : files_) {
    const auto reached = std::ranges::count_if(
        file.reached, [](const auto& line) { return line.second == Reached::yes; });
    const std::string count = std::to_string(reached);
    const std::string total = std::to_string(std::ranges::count_if(
        file.reached, [](const auto& line) { return line.second != Reached::unknown; }));
    Html heading = tag("code", name);
    if (!file.reached.empty()) {
      heading += styled("span", "quiet", count + " of " + total + " lines") +
                 tag("progress", {{"value", count}, {"max", total}}, {});
    }
    const std::span<const std::string> lines = sources.lines(name);
    const Html content =
        tag("summary", heading) + (lines.empty() ? styled("p", "quiet", "This file cannot be read.")
                                                 : render_lines(name, file, lines));
    const bool is_open = !file.notes.empty() && lines.size() <= most_open_lines;
    all += is_open ? tag("details", {{"class", "card file"}, {"open", ""}}, content)
                   : styled("details", "card file", content);
  }
  return all;
}

}  // namespace ijon
