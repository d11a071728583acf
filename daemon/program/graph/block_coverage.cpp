#include "program/graph/block_coverage.h"

namespace ijon {

void EdgeWitnesses::add(std::uint32_t input, std::size_t input_size, const Run& run) {
  const Witness witness{input, input_size, run.outcome != Outcome::ok};
  for (const std::uint32_t item : run.edges) add_edge(edge_number(item), witness);
  for (const ijon_record record : run.records) {
    if (record.site == 0) add_edge(record.value, witness);
  }
}

void EdgeWitnesses::add_edge(std::uint64_t edge, const Witness& witness) {
  if ((edge & IJON_BLOCK_BIT) != 0) {
    addressed_[edge].keep_shorter(witness);
  } else if (edge < IJON_MOST_EDGES) {
    if (edge >= numbered_.size()) numbered_.resize(edge + 1);
    numbered_[edge].keep_shorter(witness);
  }
}

void EdgeWitnesses::hand_over(BlockCoverage& coverage) const {
  Graph& graph = coverage.graph;
  std::vector<Witness> by_block(graph.blocks.size());
  for (std::size_t edge = 0; edge < std::min(numbered_.size(), graph.block_of_edge.size());
       edge++) {
    const BlockId block = graph.block_of_edge[edge];
    if (block != no_block) by_block[block].keep_shorter(numbered_[edge]);
  }
  for (const auto& [edge, witness] : addressed_) {
    const auto module = static_cast<std::uint32_t>((edge & ~IJON_BLOCK_BIT) >> 32);
    const std::uint64_t after_hook = edge & UINT32_MAX;
    if (module >= coverage.modules.size() || after_hook == 0) continue;
    graph.blocks.push_back(
        {.module = module, .start = after_hook - 1, .end = after_hook, .counters = 1});
    by_block.push_back(witness);
  }
  coverage.witness.clear();
  coverage.is_counted.clear();
  coverage.failed.clear();
  for (const Witness& witness : by_block) {
    coverage.witness.push_back(witness.input);
    coverage.is_counted.push_back(witness.input != BlockCoverage::no_input);
    if (witness.has_failed) coverage.failed.insert(witness.input);
  }
  infer_witnesses(graph, coverage.witness);
}

// clang gives no counter to two kinds of block. One that dominates all its successors has run if
// any successor has. One where several paths join has run if any of those paths has.
void infer_witnesses(const Graph& graph, std::vector<std::uint32_t>& witness) {
  std::vector<BlockId> pending;
  for (BlockId block = 0; block < witness.size(); block++) {
    if (witness[block] != BlockCoverage::no_input) pending.push_back(block);
  }
  while (!pending.empty()) {
    const Block& block = graph.blocks[pending.back()];
    const std::uint32_t input = witness[pending.back()];
    pending.pop_back();
    const auto reach = [&](BlockId other) {
      if (other == no_block || witness[other] != BlockCoverage::no_input) return;
      witness[other] = input;
      pending.push_back(other);
    };
    reach(block.dominator);
    if (block.successors.size() == 1 && graph.blocks[block.successors.front()].counters == 0) {
      reach(block.successors.front());
    }
  }
}

}  // namespace ijon
