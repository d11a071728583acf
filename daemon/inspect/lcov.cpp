#include "inspect/lcov.h"

#include <algorithm>
#include <sstream>

#include "support/error.h"
#include "support/json.h"
#include "support/text.h"
#include "triage/symbolizer.h"

namespace ijon {
namespace {

// Nearly every line's code is at least this many bytes long, so it is enough to look that often.
constexpr std::uint64_t probe_step = 2;
// The names of this many addresses are in memory at a time.
constexpr std::uint64_t probes_at_once = 1 << 17;
// Code without counters may follow a function, so its last block is searched only this far.
constexpr std::uint64_t longest_last_block = 2048;

// Only with a control-flow graph is it certain that no other block lies before `end`.
std::uint64_t probed_bytes(const Graph& graph, const Block& block) {
  if (!graph.has_control_flow) return 1;
  const std::uint64_t size = block.end - block.start;
  return block.ends_function ? std::min(size, longest_last_block) : size;
}

// A tracefile has no way to escape a line break.
bool is_listed(const Place& place) {
  return place.line != 0 && !place.file.empty() && !place.is_library() &&
         place.file.find_first_of("\r\n") == std::string::npos;
}

class LineCollector {
 public:
  explicit LineCollector(const Coverage& coverage) : coverage_(coverage) {}

  void add(std::span<const BlockId> blocks) {
    Symbolizer names;
    for (const BlockId id : blocks) {
      const Block& block = coverage_.graph.blocks[id];
      for (std::uint64_t at = 0; at < probed_bytes(coverage_.graph, block); at += probe_step) {
        names.ask(coverage_.module_of(id), block.start + at);
      }
    }
    names.resolve();
    for (const BlockId id : blocks) add_block(id, names);
  }

  // One file can have several spellings, such as src/../a.h and a.h.
  [[nodiscard]] SourceCoverage finish() const {
    SourceCoverage merged;
    for (const auto& [path, file] : files_) {
      std::error_code error;
      const std::string plain = std::filesystem::weakly_canonical(path, error);
      FileCoverage& all = merged[error || !path.starts_with('/') ? path : plain];
      for (const auto& [line, is_reached] : file.lines) all.lines[line] |= is_reached;
      for (const auto& [name, function] : file.functions) {
        all.functions.try_emplace(name, function).first->second.is_reached |= function.is_reached;
      }
    }
    return merged;
  }

 private:
  void add_block(BlockId id, const Symbolizer& names) {
    const Block& block = coverage_.graph.blocks[id];
    const std::span<const Place> home = names.at(coverage_.module_of(id), block.start);
    if (home.empty()) return;
    const bool has_run = coverage_.has_run(id);
    if (block.entry == id && is_listed(home.back())) {
      FileCoverage::Function& function = files_[home.back().file].functions[home.back().function];
      function = {home.back().line, function.is_reached || has_run};
    }
    for (std::uint64_t at = 0; at < probed_bytes(coverage_.graph, block); at += probe_step) {
      const std::span<const Place> places = names.at(coverage_.module_of(id), block.start + at);
      if (places.empty() || places.back().function != home.back().function) return;
      for (const Place& place : places) {
        if (is_listed(place)) files_[place.file].lines[place.line] |= has_run;
      }
    }
  }

  const Coverage& coverage_;
  SourceCoverage files_;
};

CoverageTotals totals_of(const SourceCoverage& files) {
  CoverageTotals totals;
  for (const auto& [path, file] : files) totals.add(file);
  return totals;
}

// genhtml ends a function's name at its first comma, which would merge C++ overloads.
std::string without_commas(std::string name) {
  std::ranges::replace(name, ',', ';');
  return printable(name);
}

}  // namespace

void CoverageTotals::add(const FileCoverage& file) {
  lines += file.lines.size();
  functions += file.functions.size();
  for (const auto& [line, is_reached] : file.lines) lines_reached += is_reached ? 1 : 0;
  for (const auto& [name, function] : file.functions) {
    functions_reached += function.is_reached ? 1 : 0;
  }
}

SourceCoverage source_coverage(const Coverage& coverage, Progress& progress) {
  const Graph& graph = coverage.graph;
  std::vector<BlockId> pending;
  std::uint64_t probes = 0;
  LineCollector collector(coverage);
  for (BlockId id = 0; id < graph.blocks.size(); id++) {
    progress.show("finding lines", id, graph.blocks.size());
    if (graph.blocks[id].entry == no_block) continue;
    pending.push_back(id);
    probes += probed_bytes(graph, graph.blocks[id]) / probe_step + 1;
    if (probes < probes_at_once) continue;
    collector.add(std::exchange(pending, {}));
    probes = 0;
  }
  collector.add(pending);
  SourceCoverage files = collector.finish();
  if (files.empty()) {
    throw Failure{
        "the target does not tell which lines it has; build it with ijon-cc, clang and -g, and do "
        "not strip it. A build with gcc never tells"};
  }
  if (!graph.has_control_flow) {
    progress.warn("only the lines that start an edge are listed; clang 16 or later gives all");
  }
  if (std::ranges::count(graph.blocks, no_block, &Block::entry) > 0) {
    progress.warn("the parts that were built with gcc are left out");
  }
  return files;
}

std::string lcov_tracefile(const SourceCoverage& files) {
  std::ostringstream text;
  for (const auto& [path, file] : files) {
    CoverageTotals totals;
    totals.add(file);
    text << "TN:\nSF:" << path << '\n';
    for (const auto& [name, function] : file.functions) {
      text << "FN:" << function.line << ',' << without_commas(name) << '\n';
    }
    for (const auto& [name, function] : file.functions) {
      text << "FNDA:" << function.is_reached << ',' << without_commas(name) << '\n';
    }
    text << "FNF:" << totals.functions << "\nFNH:" << totals.functions_reached << '\n';
    for (const auto& [line, is_reached] : file.lines) {
      text << "DA:" << line << ',' << is_reached << '\n';
    }
    text << "LF:" << totals.lines << "\nLH:" << totals.lines_reached << "\nend_of_record\n";
  }
  return text.str();
}

std::string coverage_text(const SourceCoverage& files) {
  const CoverageTotals totals = totals_of(files);
  return "reached " + std::to_string(totals.lines_reached) + " of " +
         counted(totals.lines, "line") + " and " + std::to_string(totals.functions_reached) +
         " of " + counted(totals.functions, "function") + ", in " + counted(files.size(), "file") +
         "\n";
}

std::string coverage_json(const SourceCoverage& files) {
  const CoverageTotals totals = totals_of(files);
  const Json json = {{"files", files.size()},
                     {"lines", totals.lines},
                     {"lines_reached", totals.lines_reached},
                     {"functions", totals.functions},
                     {"functions_reached", totals.functions_reached}};
  return json.dump() + "\n";
}

}  // namespace ijon
