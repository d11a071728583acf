#include "inspect/report/source_view.h"

#include <algorithm>

#include "support/hash.h"
#include "support/text.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

// A block spans many lines, so it is probed every few bytes; more sparsely in a large program.
constexpr std::uint64_t densest_step = 3;
constexpr std::uint64_t probe_budget = 100'000;
constexpr std::size_t longest_line = 500;
constexpr std::size_t most_open_lines = 400;

// How many bytes of code belong to the block. Only with a control-flow graph is it certain that all
// the code up to the next block does.
std::uint64_t own_size(const Graph& graph, const Block& block) {
  constexpr std::uint64_t sure_of_last = 32;
  if (!graph.has_control_flow) return 1;
  const std::uint64_t size = block.end - block.start;
  return block.ends_function ? std::min(size, sure_of_last) : size;
}

}  // namespace

void SourceView::add_coverage(const Coverage& coverage, Symbolizer& names, Progress& progress) {
  const Graph& graph = coverage.graph;
  std::uint64_t code_size = 0;
  for (const Block& block : graph.blocks) code_size += own_size(graph, block);
  const std::uint64_t step = std::max(densest_step, code_size / probe_budget);
  const auto each_probe = [&](const auto& visit) {
    for (BlockId id = 0; id < graph.blocks.size(); id++) {
      const Block& block = graph.blocks[id];
      for (std::uint64_t at = 0; at < own_size(graph, block); at += step)
        visit(id, block.start + at);
    }
  };
  each_probe(
      [&](BlockId block, std::uint64_t address) { names.ask(coverage.module_of(block), address); });
  names.resolve(&progress);
  each_probe([&](BlockId block, std::uint64_t address) {
    const auto home = names.at(coverage.module_of(block), graph.blocks[block].start);
    const auto places = names.at(coverage.module_of(block), address);
    if (places.empty() || home.empty() || places.back().function != home.back().function) return;
    for (const Place& place : places) {
      if (place.line != 0 && !place.is_library())
        files_[place.file].reached[place.line] |= coverage.has_run(block);
    }
  });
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
  files_[file].notes[line] += note;
  return tag("a", {{"href", "#" + anchor(file, line)}, {"title", file}},
             fs::path(file).filename().string() + ":" + std::to_string(line));
}

Html SourceView::render_lines(const std::string& name, const File& file,
                              std::span<const std::string> lines) const {
  Html list;
  for (std::uint32_t line = 1; line <= lines.size(); line++) {
    const auto reached = file.reached.find(line);
    const char* style = reached == file.reached.end() ? "plain"
                        : reached->second             ? "reached"
                                                      : "unreached";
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
    const auto reached =
        std::ranges::count_if(file.reached, [](const auto& line) { return line.second; });
    const std::string count = std::to_string(reached);
    const std::string total = std::to_string(file.reached.size());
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
