#include "inspect/changes/directions.h"

#include <algorithm>

#include "execute/layout.h"
#include "inspect/changes/paths.h"
#include "inspect/changes/places.h"
#include "inspect/changes/tuning.h"
#include "program/branches/uncalled.h"
#include "replay/replayer.h"
#include "support/text.h"

namespace ijon {
namespace {

using Blocks = std::vector<BlockId>;

// Each changed block, and each way of a changed branch. The copies of a function share theirs.
std::vector<Blocks> destinations_of(const SourceProgram& program, const ChangedCode& changed) {
  const std::vector<bool> is_callable = callable_functions(program, {});
  std::map<std::tuple<std::string_view, std::uint32_t, BlockId>, std::set<BlockId>> by_place;
  const auto add = [&](BlockId id) {
    const SourceFunction& function = program.functions[program.blocks[id].function];
    if (is_callable[program.blocks[id].function])
      by_place[{function.file, function.line, id - function.entry}].insert(id);
  };
  for (const auto* lines : {&changed.lines, &changed.deletions}) {
    for (const auto& [line, blocks] : *lines) {
      for (const BlockId id : blocks) {
        add(id);
        if (program.blocks[id].branch) std::ranges::for_each(program.blocks[id].successors, add);
      }
    }
  }
  std::vector<Blocks> destinations(std::min(by_place.size(), tuning::most_destinations));
  std::size_t index = 0;
  for (const auto& [place, blocks] : by_place) {
    std::ranges::copy(
        blocks, std::back_inserter(destinations[index++ * destinations.size() / by_place.size()]));
  }
  return destinations;
}

// An edge counter, with the compiled blocks that must have run if it counts.
struct Counter {
  std::uint32_t edge = 0;
  std::vector<Mark> marks;
};

// A block that has no counter of its own is shown by those that it dominates.
std::vector<Counter> counters_of(const SourceProgram& program, const Graph& graph) {
  std::vector<Counter> counters;
  for (const auto& [key, first_edge] : graph.function_keys) {
    const auto function = program.compiled.find(key);
    if (function == program.compiled.end()) continue;
    const std::vector<CompiledBlock>& blocks = function->second;
    const std::vector<Block> shape = with_dominators(blocks);
    for (BlockId id = 0; id < blocks.size(); id++) {
      if (!blocks[id].counter || first_edge + *blocks[id].counter >= graph.block_of_edge.size())
        continue;
      Counter& counter = counters.emplace_back(Counter{first_edge + *blocks[id].counter});
      for (BlockId each = id; each != no_block && (each == id || !blocks[each].counter);
           each = shape[each].dominator) {
        std::ranges::copy(blocks[each].marks, std::back_inserter(counter.marks));
      }
    }
  }
  return counters;
}

class DistanceMaker {
 public:
  DistanceMaker(const SourceProgram& program, const BlockCoverage& coverage,
                std::size_t destinations)
      : program_(program),
        coverage_(coverage),
        paths_(program),
        counters_(counters_of(program, coverage.graph)) {
    made_.destinations = destinations;
    made_.table.resize(counters_.size() * destinations, Distances::far);
  }

  void add(std::size_t destination, const Blocks& blocks) {
    const std::vector<std::uint32_t> distances = paths_.distances_to(blocks);
    for (std::size_t row = 0; row < counters_.size(); row++) {
      std::uint32_t least = Distances::far;
      for (const Mark& mark : counters_[row].marks) {
        least = std::min({least, distances[mark.block],
                          mark.way < distances.size() ? distances[mark.way] : least});
      }
      made_.table[row * made_.destinations + destination] = least;
      if (least == Distances::far) continue;
      const BlockId compiled = coverage_.graph.block_of_edge[counters_[row].edge];
      if (compiled == no_block) continue;
      const Module& module = coverage_.modules[coverage_.graph.blocks[compiled].module];
      made_.rows[ijon_edge_key(module.id - module.first_edge + counters_[row].edge, 0)] = row + 1;
      if (least <= tuning::most_near_branches) add_near_code(module, compiled);
    }
    for (BlockId id = 0; id < distances.size(); id++) {
      if (distances[id] <= tuning::most_near_branches && program_.blocks[id].branch) {
        made_.near_functions.insert(program_.functions[program_.blocks[id].function].name);
      }
    }
    for (const BlockId id : blocks)
      made_.near_functions.insert(program_.functions[program_.blocks[id].function].name);
  }

  Distances finish() { return std::move(made_); }

 private:
  // The comparison that chooses a counted block lies in a block before it.
  void add_near_code(const Module& module, BlockId counted) {
    const std::vector<Block>& blocks = coverage_.graph.blocks;
    for (BlockId id = counted; id != no_block; id = blocks[id].dominator) {
      made_.near_code[{module.id, blocks[id].start}] = blocks[id].end;
      if (id != counted && blocks[id].counters > 0) return;
    }
  }

  const SourceProgram& program_;
  const BlockCoverage& coverage_;
  SourcePaths paths_;
  std::vector<Counter> counters_;
  Distances made_;
};

}  // namespace

bool may_change(std::span<const ChangedFile> diff, const Module& module) {
  const SourceProgram program = read_program({&module, 1});
  return program.functions.empty() || find_changed_code(program, diff).has_source_file;
}

Directions find_directions(const SearchSettings& settings, std::span<const ChangedFile> diff,
                           const std::atomic<bool>* interrupt) {
  BlockCoverage coverage;
  {
    Replayer replayer(settings, {.tables = true, .interrupt = interrupt});
    // A program may load a library only once it runs.
    replayer.run_alone({});
    coverage.modules = replayer.executor().modules();
    coverage.graph = read_graph(replayer.tables(), coverage.modules);
  }
  const SourceProgram program = read_program(coverage.modules);
  if (program.functions.empty())
    return {.remarks = {std::string("--diff cannot steer it: ") + no_table_advice}};
  const ChangedCode changed = find_changed_code(program, diff);
  const std::vector<Blocks> destinations = destinations_of(program, changed);
  Directions directions{.is_unaffected = destinations.empty(), .remarks = changed.warnings};
  const std::size_t lines = changed.lines.size() + changed.deletions.size();
  if (lines == 0 && changed.has_source_file) {
    directions.is_unaffected = false;
    directions.remarks.emplace_back(
        "the diff changes no line of its code, but may change a macro, a type or a table");
    return directions;
  }
  if (destinations.empty()) {
    directions.remarks.push_back(
        std::string(lines == 0
                        ? "the diff changes no line of its code"
                        : "it cannot reach the change, as nothing calls the changed functions") +
        ", so it gives its time to any other target");
    return directions;
  }
  DistanceMaker maker(program, coverage, destinations.size());
  for (std::size_t index = 0; index < destinations.size(); index++)
    maker.add(index, destinations[index]);
  directions.distances = std::make_shared<const Distances>(maker.finish());
  directions.remarks.push_back("steering toward " + counted(lines, "changed line"));
  return directions;
}

}  // namespace ijon
