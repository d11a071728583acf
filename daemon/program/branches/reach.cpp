#include "program/branches/reach.h"

#include <algorithm>

namespace ijon {
namespace {

// The optimised functions that the linker kept, as one graph.
struct CompiledGraph {
  Graph graph;
  std::vector<const CompiledBlock*> origins;
  std::vector<std::uint32_t> witness;
  std::vector<bool> is_counted;
  std::vector<bool> is_after_start;
};

std::uint32_t witness_of_edge(const BlockCoverage& coverage, std::size_t edge) {
  const std::vector<BlockId>& blocks = coverage.graph.block_of_edge;
  const bool is_counted =
      edge < blocks.size() && blocks[edge] != no_block && coverage.is_counted[blocks[edge]];
  return is_counted ? coverage.witness[blocks[edge]] : BlockCoverage::no_input;
}

// Code that ran only before the fork server started is known from the graph, but no count leads
// to it.
void find_after_start(CompiledGraph& linked) {
  linked.is_after_start = linked.is_counted;
  std::vector<BlockId> pending;
  for (BlockId block = 0; block < linked.witness.size(); block++) {
    if (linked.is_counted[block]) pending.push_back(block);
  }
  while (!pending.empty()) {
    const Block& block = linked.graph.blocks[pending.back()];
    pending.pop_back();
    for (const BlockId next : block.successors) {
      if (linked.witness[next] == BlockCoverage::no_input || linked.is_after_start[next]) continue;
      linked.is_after_start[next] = true;
      pending.push_back(next);
    }
  }
}

CompiledGraph link(const SourceProgram& program, const BlockCoverage& coverage) {
  CompiledGraph linked;
  for (const auto& [key, first_edge] : coverage.graph.function_keys) {
    const auto function = program.compiled.find(key);
    if (function == program.compiled.end()) continue;
    const auto entry = static_cast<BlockId>(linked.origins.size());
    for (const CompiledBlock& block : function->second) {
      Block& added = linked.graph.blocks.emplace_back(
          Block{.entry = entry, .counters = block.counter ? 1U : 0U});
      for (const std::uint32_t next : block.successors) {
        if (next != 0) added.successors.push_back(entry + next);
      }
      linked.origins.push_back(&block);
      linked.witness.push_back(
          block.counter ? witness_of_edge(coverage, std::size_t{first_edge} + *block.counter)
                        : BlockCoverage::no_input);
      linked.is_counted.push_back(linked.witness.back() != BlockCoverage::no_input);
    }
  }
  find_dominators(linked.graph.blocks);
  infer_witnesses(linked.graph, linked.witness);
  find_after_start(linked);
  return linked;
}

void add_block(const CompiledGraph& linked, BlockId id, std::vector<BlockReach>& reach) {
  const Block& block = linked.graph.blocks[id];
  const auto has_run = [&](BlockId each) {
    return linked.witness[each] != BlockCoverage::no_input;
  };
  for (const CompiledBlock::Mark& mark : linked.origins[id]->marks) {
    BlockReach& source = reach[mark.block];
    source.has_effect |= mark.has_effect;
    source.is_uncounted |= mark.has_effect && block.counters == 0;
    if (!has_run(id)) continue;
    if (!source.has_run()) source.witness = linked.witness[id];
    source.is_after_start |= linked.is_after_start[id];
    if (!mark.is_branch) continue;
    (std::ranges::all_of(block.successors, has_run) ? source.went_every_way : source.left_a_way) =
        true;
  }
}

// A block that only splits an edge has no code, and counts for the block that it leads to.
void count_unreached(const CompiledGraph& linked, BlockId id, std::vector<BlockReach>& reach) {
  const Block& block = linked.graph.blocks[id];
  if (block.counters == 0 || linked.is_counted[id]) return;
  for (const BlockId home :
       {id, block.successors.size() == 1 ? block.successors[0] : id, block.dominator}) {
    if (home == no_block) continue;
    for (const CompiledBlock::Mark& mark : linked.origins[home]->marks) {
      if (reach[mark.block].has_run()) continue;
      reach[mark.block].hides_edge = true;
      return;
    }
  }
}

std::vector<Block> with_dominators(const SourceProgram& program) {
  std::vector<Block> blocks;
  for (const SourceBlock& source : program.blocks) {
    Block& added = blocks.emplace_back(Block{.entry = program.functions[source.function].entry});
    for (const BlockId next : source.successors) {
      if (next != added.entry && program.blocks[next].function == source.function) {
        added.successors.push_back(next);
      }
    }
  }
  find_dominators(blocks);
  return blocks;
}

// The optimiser skips a test whose outcome follows from earlier ones, so all that is left of it may
// be unreached. Yet a bare test has run if it lies on every way to code that has.
void clear_skipped_tests(const SourceProgram& program, std::vector<BlockReach>& reach) {
  const std::vector<Block> graph = with_dominators(program);
  std::vector<bool> is_passed(reach.size());
  for (BlockId id = 0; id < reach.size(); id++) {
    if (!reach[id].has_run() || !reach[id].has_effect) continue;
    for (BlockId test = id; test != no_block && !is_passed[test]; test = graph[test].dominator) {
      is_passed[test] = true;
      const SourceBlock& block = program.blocks[test];
      if (block.calls.empty() && block.assignments.empty()) reach[test].has_never_run = false;
    }
  }
}

// The optimiser merges like calls from several blocks, and the result belongs to none of them. If a
// branch before such a block has an edge that was never taken, that may be the one.
void find_merged_blocks(const SourceProgram& program, std::vector<BlockReach>& reach) {
  for (BlockId id = 0; id < reach.size(); id++) {
    const SourceBlock& block = program.blocks[id];
    if (!block.branch || program.branches[*block.branch].is_switch() || !reach[id].left_a_way ||
        reach[id].went_every_way) {
      continue;
    }
    for (const BlockId next : block.successors) {
      BlockReach& way = reach[next];
      if (way.has_run() || way.has_never_run || program.blocks[next].calls.empty() ||
          program.blocks[next].branch)
        continue;
      way.has_never_run = way.hides_edge = way.is_uncounted = way.is_merged = true;
    }
  }
}

}  // namespace

std::vector<BlockReach> find_reach(const SourceProgram& program, const BlockCoverage& coverage) {
  const CompiledGraph linked = link(program, coverage);
  std::vector<BlockReach> reach(program.blocks.size());
  for (BlockId id = 0; id < linked.origins.size(); id++) add_block(linked, id, reach);
  for (BlockId id = 0; id < linked.origins.size(); id++) count_unreached(linked, id, reach);
  for (BlockReach& block : reach) block.has_never_run = block.has_effect && !block.has_run();
  clear_skipped_tests(program, reach);
  find_merged_blocks(program, reach);
  // Most successors come later, so this order needs few rounds.
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (std::size_t left = reach.size(); left > 0; left--) {
      BlockReach& block = reach[left - 1];
      const std::vector<BlockId>& successors = program.blocks[left - 1].successors;
      // With no call to leave it by, a block only seemed to run, as its code was moved up.
      const bool may_have_left = block.has_run() && !program.blocks[left - 1].calls.empty();
      if (may_have_left || block.has_never_run || successors.empty() ||
          !std::ranges::all_of(successors,
                               [&](BlockId next) { return reach[next].has_never_run; })) {
        continue;
      }
      block = {.hides_edge = block.hides_edge};
      block.has_never_run = has_changed = true;
      block.is_uncounted =
          std::ranges::any_of(successors, [&](BlockId next) { return reach[next].is_uncounted; });
    }
  }
  return reach;
}

}  // namespace ijon
