#include "inspect/coverage/source_coverage.h"

#include <algorithm>
#include <filesystem>

#include "inspect/coverage/address_lines.h"
#include "triage/symbolizer.h"

namespace ijon {
namespace {

void raise(Reached& known, Reached more) { known = std::max(known, more); }

void add_branch(const SourceProgram& program, std::span<const BlockReach> reach, BlockId id,
                FileCoverage& file) {
  const SourceBranch& branch = program.branches[*program.blocks[id].branch];
  FileCoverage::Branch& added = file.branches[{branch.line, branch.column}];
  added.was_tested |= reach[id].has_ended;
  // Cases that share their code cannot be told apart, and count as one way.
  std::set<BlockId> targets;
  for (const Way& way : branch.ways) {
    if (targets.insert(way.target).second)
      raise(added.ways[way.text], reach_of_way(program, reach, id, way.target));
  }
}

SourceCoverage from_table(const SourceProgram& program, std::span<const BlockReach> reach) {
  SourceCoverage files;
  std::map<std::string, FileCoverage*> by_spelling;
  for (const std::string& path : program.files) by_spelling[path] = &files[plain_path(path)];
  FileCoverage nameless;
  by_spelling[""] = &nameless;
  for (FunctionId id = 0; id < program.functions.size(); id++) {
    const SourceFunction& function = program.functions[id];
    if (function.line == 0) continue;
    FileCoverage::Function& added = by_spelling[function.file]->functions[program.full_name(id)];
    added.line = function.line;
    const BlockReach& entry = reach[function.entry];
    raise(added.reached, entry.has_run()       ? Reached::yes
                         : entry.has_never_run ? Reached::no
                                               : Reached::unknown);
  }
  for (BlockId id = 0; id < program.blocks.size(); id++) {
    const SourceBlock& block = program.blocks[id];
    for (std::size_t index = 0; index < block.lines.size(); index++) {
      const SourceLine& line = block.lines[index];
      raise(by_spelling[program.files[line.file]]->lines[line.line], reach[id].lines[index]);
    }
    if (block.branch)
      add_branch(program, reach, id, *by_spelling[program.branches[*block.branch].file]);
  }
  return files;
}

// The compiled blocks of the functions that have no table.
std::vector<BlockId> undescribed_blocks(const SourceProgram& program, const Graph& graph) {
  std::set<BlockId> described{no_block};
  for (const auto& [key, edge] : graph.function_keys) {
    if (program.compiled.contains(key) && edge < graph.block_of_edge.size())
      described.insert(graph.block_of_edge[edge]);
  }
  std::vector<BlockId> blocks;
  for (BlockId id = 0; id < graph.blocks.size(); id++) {
    if (!described.contains(graph.blocks[id].entry)) blocks.push_back(id);
  }
  return blocks;
}

}  // namespace

std::string plain_path(const std::string& path) {
  std::error_code error;
  const std::string plain = std::filesystem::weakly_canonical(path, error);
  return error || !path.starts_with('/') ? path : plain;
}

SourceCoverage source_coverage(const Coverage& coverage, Progress& progress) {
  const SourceProgram program = read_program(coverage.modules);
  SourceCoverage files = from_table(program, find_reach(program, coverage.with_start()));
  const auto is_unlisted = [](const auto& each) {
    return each.first.empty() || each.second.lines.empty() ||
           Place{.file = each.first}.is_library();
  };
  bool has_guessed = false;
  for (auto& each :
       lines_by_address(coverage, undescribed_blocks(program, coverage.graph), progress)) {
    has_guessed |=
        !is_unlisted(each) && files.try_emplace(each.first, std::move(each.second)).second;
  }
  std::erase_if(files, is_unlisted);
  if (has_guessed) {
    progress.warn(
        "some files were built without ijon's plugin for clang. Their lines come from debug "
        "information, which is exact only at -O0");
  }
  if (has_guessed && !coverage.graph.has_control_flow) {
    progress.warn("only the lines that start an edge are listed; clang 16 or later gives all");
  }
  if (!files.empty() && std::ranges::count(coverage.graph.blocks, no_block, &Block::entry) > 0) {
    progress.warn("the parts that were built with gcc are left out");
  }
  return files;
}

}  // namespace ijon
