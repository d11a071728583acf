#include "inspect/changes/changes.h"

#include <algorithm>
#include <deque>

#include "inspect/changes/places.h"
#include "inspect/roadblocks/roadblocks.h"
#include "program/branches/uncalled.h"
#include "support/error.h"
#include "support/files.h"
#include "support/limits.h"

namespace ijon {
namespace {

constexpr const char* diff_file = "changes.diff";

// Where the code that has run ends: at a way that is never taken, or else inside the block.
struct Frontier {
  BlockId block = no_block;
  BlockId way = no_block;
};

// For each block that never ran, the nearest frontier that leads to it. A block that ran and never
// ended is its own.
std::vector<Frontier> find_frontiers(const SourceProgram& program,
                                     std::span<const BlockReach> reach) {
  std::vector<Frontier> frontiers(program.blocks.size());
  std::deque<BlockId> waiting;
  const auto enter = [&](BlockId id, Frontier frontier) {
    if (reach[id].has_run() || frontiers[id].block != no_block) return;
    frontiers[id] = frontier;
    waiting.push_back(id);
  };
  // A call by name is better evidence than a call through a pointer, so those come in a second
  // round.
  std::vector<std::pair<BlockId, Frontier>> through_pointers;
  std::vector<bool> is_followed(program.symbols.size());
  const auto settle = [&] {
    for (; !waiting.empty(); waiting.pop_front()) {
      const SourceBlock& block = program.blocks[waiting.front()];
      const Frontier frontier = frontiers[waiting.front()];
      for (const BlockId next : block.successors) enter(next, frontier);
      for (const SourceCall& call : block.calls) {
        if (is_followed[call.callee]) continue;
        is_followed[call.callee] = true;
        for (const FunctionId function : program.symbols[call.callee].functions) {
          const BlockId entry = program.functions[function].entry;
          if (program.symbols[call.callee].is_signature) {
            through_pointers.emplace_back(entry, frontier);
          } else {
            enter(entry, frontier);
          }
        }
      }
    }
  };
  for (BlockId id = 0; id < reach.size(); id++) {
    if (!reach[id].has_ended || !program.blocks[id].branch) continue;
    for (const BlockId next : program.blocks[id].successors) enter(next, {id, next});
  }
  settle();
  for (BlockId id = 0; id < reach.size(); id++) {
    if (!reach[id].has_run() || reach[id].has_ended) continue;
    frontiers[id] = {id};
    waiting.push_back(id);
  }
  settle();
  while (!through_pointers.empty()) {
    for (const auto& [entry, frontier] : std::exchange(through_pointers, {}))
      enter(entry, frontier);
    settle();
  }
  return frontiers;
}

class ChangeFinder {
 public:
  ChangeFinder(const SourceProgram& program, const Coverage& coverage)
      : program_(program),
        reach_(find_reach(program, coverage.with_start())),
        frontiers_(find_frontiers(program, reach_)),
        is_callable_(callable_functions(program, reach_)) {}

  void add(FileLine at, std::span<const BlockId> blocks, bool is_deletion) {
    ChangedLine line{.place = place_of(blocks[0], at), .is_deletion = is_deletion};
    for (const BlockId id : blocks) {
      const std::vector<SourceLine>& lines = program_.blocks[id].lines;
      for (std::size_t index = 0; index < lines.size(); index++) {
        if (FileLine{lines[index].file, lines[index].line} == at)
          line.reached = std::max(line.reached, reach_[id].lines[index]);
      }
    }
    if (line.reached == Reached::no) line.barrier = number_of(barrier_before(blocks));
    changes_.lines.push_back(std::move(line));
  }

  Changes finish() {
    std::ranges::stable_sort(changes_.lines, {}, [](const ChangedLine& each) {
      return std::tie(each.place.file, each.place.line);
    });
    return std::move(changes_);
  }

 private:
  [[nodiscard]] Place place_of(BlockId block, FileLine at) const {
    return {program_.functions[program_.blocks[block].function].name, program_.files[at.file],
            at.line};
  }

  [[nodiscard]] Barrier barrier_before(std::span<const BlockId> blocks) const {
    const auto led =
        std::ranges::find_if(blocks, [&](BlockId id) { return frontiers_[id].block != no_block; });
    if (led == blocks.end()) return barrier_of_function(program_.blocks[blocks[0]]);
    const auto [id, way] = frontiers_[*led];
    const SourceBlock& block = program_.blocks[id];
    const SourceFunction& function = program_.functions[block.function];
    if (way == no_block) {
      Place place{function.name, function.file, function.line};
      for (std::size_t index = 0;
           index < block.lines.size() && reach_[id].lines[index] == Reached::yes; index++) {
        place = place_of(id, {block.lines[index].file, block.lines[index].line});
      }
      return {place, "no run is known to get past this line"};
    }
    const SourceBranch& branch = program_.branches[*block.branch];
    Roadblock roadblock;
    for (const Way& each : branch.ways) {
      if (each.target == way) roadblock.missing.push_back(each.text);
    }
    return {{function.name, branch.file, branch.line}, missing_text(roadblock), Cause::input};
  }

  [[nodiscard]] Barrier barrier_of_function(const SourceBlock& block) const {
    const SourceFunction& function = program_.functions[block.function];
    const Place place{function.name, function.file, function.line};
    if (reach_[function.entry].has_run())
      return {place, "only an exception leads here, and none did"};
    if (is_callable_[block.function])
      return {place, function.name + "() never ran; it is called through a pointer or a library"};
    return {place, "nothing that the harness calls leads to " + function.name + "()", std::nullopt,
            "Call it from the harness."};
  }

  std::size_t number_of(Barrier barrier) {
    const auto [known, is_new] =
        numbers_.try_emplace(barrier.place.text() + barrier.reason, changes_.barriers.size());
    if (is_new) changes_.barriers.push_back(std::move(barrier));
    return known->second;
  }

  const SourceProgram& program_;
  std::vector<BlockReach> reach_;
  std::vector<Frontier> frontiers_;
  std::vector<bool> is_callable_;
  std::map<std::string, std::size_t> numbers_;
  Changes changes_;
};

void add_advice(Changes& changes, const StoredTarget& target, const Coverage& coverage,
                Progress& progress) {
  if (std::ranges::none_of(changes.barriers,
                           [](const Barrier& each) { return each.cause.has_value(); }))
    return;
  Symbolizer names;
  SourceFiles sources;
  const Roadblocks roadblocks = find_roadblocks(target, coverage, names, sources, progress, 0);
  for (Barrier& barrier : changes.barriers) {
    const auto found = std::ranges::find(roadblocks.list, barrier.place.text(),
                                         [](const Roadblock& each) { return each.place.text(); });
    if (!barrier.cause || found == roadblocks.list.end()) continue;
    barrier.cause = found->cause;
    barrier.advice = found->suggestion.advice;
  }
}

}  // namespace

void store_diff(const TargetFolder& folder, std::string_view text) {
  write_file(folder.path() / diff_file, as_bytes(text));
}

std::optional<std::vector<ChangedFile>> stored_diff(const TargetFolder& folder) {
  const std::filesystem::path file = folder.path() / diff_file;
  if (!std::filesystem::exists(file)) return std::nullopt;
  try {
    return parse_diff(as_text(read_file(file, limits::input_bytes)));
  } catch (const UsageError& error) {
    throw Failure{file.string() + ": " + error.what()};
  }
}

Changes find_changes(const StoredTarget& target, const Coverage& coverage,
                     std::span<const ChangedFile> diff, Progress& progress) {
  const SourceProgram program = read_program(coverage.modules);
  if (program.functions.empty())
    throw Failure{std::string("which changed lines ran is unknown: ") + no_table_advice};
  const ChangedCode changed = find_changed_code(program, diff);
  ChangeFinder finder(program, coverage);
  for (const auto& [line, blocks] : changed.lines) finder.add(line, blocks, false);
  for (const auto& [line, blocks] : changed.deletions) {
    if (!changed.lines.contains(line)) finder.add(line, blocks, true);
  }
  Changes changes = finder.finish();
  add_advice(changes, target, coverage, progress);
  return changes;
}

}  // namespace ijon
