#include "inspect/changes/paths.h"

#include <bit>
#include <queue>

namespace ijon {

SourcePaths::SourcePaths(const SourceProgram& program)
    : block_count_(program.blocks.size()), steps_to_(block_count_ + program.symbols.size()) {
  for (BlockId id = 0; id < block_count_; id++) {
    const SourceBlock& block = program.blocks[id];
    for (const BlockId next : block.successors) {
      const bool is_certain = block.successors.size() == 1 ||
                              (block.ending == Ending::next && next == block.successors[0]);
      steps_to_[next].push_back({id, is_certain ? 0U : 1U});
    }
    for (const SourceCall& call : block.calls)
      steps_to_[block_count_ + call.callee].push_back({id});
  }
  for (SymbolId id = 0; id < program.symbols.size(); id++) {
    const Symbol& symbol = program.symbols[id];
    // A pointer is as hard to aim as a tree of branches with a leaf for each function.
    const std::uint32_t length = symbol.is_signature ? std::bit_width(symbol.functions.size()) : 0;
    for (const FunctionId function : symbol.functions) {
      steps_to_[program.functions[function].entry].push_back(
          {static_cast<std::uint32_t>(block_count_ + id), length});
    }
  }
}

std::vector<std::uint32_t> SourcePaths::distances_to(std::span<const BlockId> blocks) const {
  std::vector<std::uint32_t> distances(steps_to_.size(), no_path);
  using Item = std::pair<std::uint32_t, std::uint32_t>;
  std::priority_queue<Item, std::vector<Item>, std::greater<>> waiting;
  const auto reach = [&](std::uint32_t node, std::uint32_t distance) {
    if (distance >= distances[node]) return;
    distances[node] = distance;
    waiting.emplace(distance, node);
  };
  for (const BlockId block : blocks) reach(block, 0);
  while (!waiting.empty()) {
    const auto [distance, node] = waiting.top();
    waiting.pop();
    if (distance > distances[node]) continue;
    for (const Step& step : steps_to_[node]) reach(step.from, distance + step.length);
  }
  distances.resize(block_count_);
  return distances;
}

}  // namespace ijon
