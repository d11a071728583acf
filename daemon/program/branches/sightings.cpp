#include "program/branches/sightings.h"

#include <algorithm>

namespace ijon {
namespace {

Fact fact_of_edge(const BlockCoverage& coverage, const RunEdges* run, std::size_t edge) {
  if (run != nullptr)
    return std::ranges::binary_search(run->edges, edge) ? Fact{Proof::by_good_run, run->input}
                                                        : Fact{};
  const std::vector<BlockId>& blocks = coverage.graph.block_of_edge;
  if (edge >= blocks.size() || blocks[edge] == no_block || !coverage.is_counted[blocks[edge]])
    return {};
  const std::uint32_t witness = coverage.witness[blocks[edge]];
  return {coverage.failed.contains(witness) ? Proof::by_failed_run : Proof::by_good_run, witness};
}

class CompiledFunction {
 public:
  CompiledFunction(const std::vector<CompiledBlock>& blocks, std::size_t first_edge,
                   const BlockCoverage& coverage, const RunEdges* run)
      : blocks_(blocks),
        first_edge_(first_edge),
        starts_(blocks.size()),
        ends_(blocks.size()),
        is_after_start_(blocks.size()) {
    for (BlockId id = 0; id < blocks.size(); id++) {
      if (blocks[id].counter)
        starts_[id] = fact_of_edge(coverage, run, first_edge + *blocks[id].counter);
      is_after_start_[id] = starts_[id].is_proved();
    }
    if (std::ranges::any_of(starts_, &Fact::is_proved)) infer();
  }

  void add_to(std::vector<BlockSighting>& sightings) const {
    for (BlockId id = 0; id < blocks_.size(); id++) {
      for (const Mark& mark : blocks_[id].marks) {
        const bool is_first = &mark == blocks_[id].marks.data();
        const bool is_sure =
            !mark.is_after_call && (is_first || starts_[id].proof == Proof::by_good_run);
        Fact fact = is_sure ? starts_[id] : starts_[id].at_most(Proof::possible);
        fact.raise(ends_[id]);
        const std::optional<std::uint32_t> counter = blocks_[id].counter;
        sightings.push_back(
            {mark, fact, counter ? std::optional<std::uint32_t>(first_edge_ + *counter) : counter,
             is_after_start_[id], starts_[0].is_possible()});
      }
    }
  }

 private:
  // clang gives no counter to a block that dominates all its successors, or to one where paths
  // join.
  void infer() {
    const std::vector<Block> graph = with_dominators(blocks_);
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (BlockId id = graph.size(); id-- > 0;) {
        has_changed |= starts_[id].raise(ends_[id]);
        if (graph[id].dominator != no_block)
          has_changed |= ends_[graph[id].dominator].raise(starts_[id]);
      }
      for (BlockId id = 0; id < graph.size(); id++) has_changed |= go_on(id);
    }
  }

  bool go_on(BlockId id) {
    const CompiledBlock& block = blocks_[id];
    const bool must_end = !block.has_call && starts_[id].proof == Proof::by_good_run;
    bool has_changed =
        ends_[id].raise(must_end ? starts_[id] : starts_[id].at_most(Proof::possible));
    for (const BlockId next : block.successors) {
      if (block.successors.size() == 1 && !blocks_[next].counter)
        has_changed |= starts_[next].raise(ends_[id]);
      if (is_after_start_[id] && !is_after_start_[next] && starts_[next].is_possible()) {
        is_after_start_[next] = has_changed = true;
      }
    }
    return has_changed;
  }

  const std::vector<CompiledBlock>& blocks_;
  std::size_t first_edge_;
  std::vector<Fact> starts_;
  std::vector<Fact> ends_;
  std::vector<bool> is_after_start_;
};

}  // namespace

std::vector<BlockSighting> sightings_of(const SourceProgram& program, const BlockCoverage& coverage,
                                        const RunEdges* run) {
  std::vector<BlockSighting> sightings;
  for (const auto& [key, first_edge] : coverage.graph.function_keys) {
    const auto function = program.compiled.find(key);
    if (function == program.compiled.end()) continue;
    if (run != nullptr && !fact_of_edge(coverage, run, first_edge).is_proved()) continue;
    CompiledFunction(function->second, first_edge, coverage, run).add_to(sightings);
  }
  for (const Mark& mark : program.uncounted_marks) sightings.push_back({mark, {Proof::possible}});
  return sightings;
}

}  // namespace ijon
