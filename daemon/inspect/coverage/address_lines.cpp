#include "inspect/coverage/address_lines.h"

#include <algorithm>

#include "triage/symbolizer.h"

namespace ijon {
namespace {

// Nearly every line's code is at least this many bytes long, so it is enough to look that often.
constexpr std::uint64_t address_step = 2;
// The names of this many addresses are in memory at a time.
constexpr std::uint64_t addresses_at_once = 1 << 17;
// Code without counters may follow a function, so its last block is searched only this far.
constexpr std::uint64_t longest_last_block = 2048;

// Only with a control-flow graph is it certain that no other block lies before `end`.
std::uint64_t own_bytes(const Graph& graph, const Block& block) {
  if (!graph.has_control_flow) return 1;
  const std::uint64_t size = block.end - block.start;
  return block.ends_function ? std::min(size, longest_last_block) : size;
}

class LineCollector {
 public:
  explicit LineCollector(const BlockCoverage& coverage) : coverage_(coverage) {}

  void add(std::span<const BlockId> blocks) {
    Symbolizer names;
    for (const BlockId id : blocks) {
      const Block& block = coverage_.graph.blocks[id];
      for (std::uint64_t at = 0; at < own_bytes(coverage_.graph, block); at += address_step) {
        names.ask(coverage_.module_of(id), block.start + at);
      }
    }
    names.resolve();
    for (const BlockId id : blocks) add_block(id, names);
  }

  SourceCoverage finish() { return std::move(files_); }

 private:
  FileCoverage& file_of(const Place& place) {
    FileCoverage*& file = by_spelling_[place.file];
    if (file == nullptr) file = &files_[plain_path(place.file)];
    return *file;
  }

  void add_block(BlockId id, const Symbolizer& names) {
    const Block& block = coverage_.graph.blocks[id];
    const std::span<const Place> home = names.at(coverage_.module_of(id), block.start);
    if (home.empty()) return;
    const Reached reached = coverage_.has_run(id) ? Reached::yes : Reached::no;
    if (block.entry == id && home.back().line != 0) {
      FileCoverage::Function& function = file_of(home.back()).functions[home.back().function];
      function = {home.back().line, std::max(function.reached, reached)};
    }
    for (std::uint64_t at = 0; at < own_bytes(coverage_.graph, block); at += address_step) {
      const std::span<const Place> places = names.at(coverage_.module_of(id), block.start + at);
      if (places.empty() || places.back().function != home.back().function) return;
      for (const Place& place : places) {
        if (place.line == 0) continue;
        Reached& line = file_of(place).lines[place.line];
        line = std::max(line, reached);
      }
    }
  }

  const BlockCoverage& coverage_;
  SourceCoverage files_;
  std::map<std::string, FileCoverage*> by_spelling_;
};

}  // namespace

SourceCoverage lines_by_address(const BlockCoverage& coverage, std::span<const BlockId> blocks,
                                Progress& progress) {
  LineCollector collector(coverage);
  for (std::size_t done = 0; done < blocks.size();) {
    progress.show("finding lines", done, blocks.size());
    const std::size_t first = done;
    for (std::uint64_t addresses = 0; done < blocks.size() && addresses < addresses_at_once;
         done++) {
      addresses +=
          own_bytes(coverage.graph, coverage.graph.blocks[blocks[done]]) / address_step + 1;
    }
    collector.add(blocks.subspan(first, done - first));
  }
  return collector.finish();
}

}  // namespace ijon
