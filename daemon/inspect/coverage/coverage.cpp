#include "inspect/coverage/coverage.h"

#include <map>

#include "inspect/replay/replayer.h"

namespace ijon {
namespace {

// For each edge, the shortest input that took it.
class Witnesses {
 public:
  explicit Witnesses(std::span<const InputFile> inputs) : inputs_(inputs) {}

  void add(std::uint32_t input, const Run& run) {
    for (const std::uint32_t item : run.edges) add_edge(edge_number(item), input);
    for (const ijon_record record : run.records) {
      if (record.site == 0) add_edge(record.value, input);
    }
  }

  void hand_over(Coverage& coverage) const {
    Graph& graph = coverage.graph;
    coverage.witness.assign(graph.blocks.size(), Coverage::no_input);
    for (std::size_t edge = 0; edge < numbered_.size(); edge++) {
      const BlockId block =
          edge < graph.block_of_edge.size() ? graph.block_of_edge[edge] : no_block;
      if (block != no_block) keep_shorter(coverage.witness[block], numbered_[edge]);
    }
    for (const auto& [edge, input] : addressed_) {
      const auto module = static_cast<std::uint32_t>((edge & ~IJON_BLOCK_BIT) >> 32);
      const std::uint64_t after_hook = edge & UINT32_MAX;
      if (module >= coverage.modules.size() || after_hook == 0) continue;
      graph.blocks.push_back(
          {.module = module, .start = after_hook - 1, .end = after_hook, .counters = 1});
      coverage.witness.push_back(input);
    }
  }

 private:
  void add_edge(std::uint64_t edge, std::uint32_t input) {
    if ((edge & IJON_BLOCK_BIT) != 0) {
      keep_shorter(addressed_.try_emplace(edge, input).first->second, input);
    } else if (edge < IJON_MOST_EDGES) {
      if (edge >= numbered_.size()) numbered_.resize(edge + 1, Coverage::no_input);
      keep_shorter(numbered_[edge], input);
    }
  }

  void keep_shorter(std::uint32_t& kept, std::uint32_t input) const {
    if (input == Coverage::no_input) return;
    if (kept == Coverage::no_input || inputs_[input].bytes->size() < inputs_[kept].bytes->size()) {
      kept = input;
    }
  }

  std::span<const InputFile> inputs_;
  std::vector<std::uint32_t> numbered_;               // clang's edges
  std::map<std::uint64_t, std::uint32_t> addressed_;  // gcc's
};

}  // namespace

// clang gives no counter to two kinds of block. One that dominates all its successors has run if
// any successor has. One where several paths join has run if any of those paths has.
void infer_witnesses(const Graph& graph, std::vector<std::uint32_t>& witness) {
  std::vector<BlockId> pending;
  for (BlockId block = 0; block < witness.size(); block++) {
    if (witness[block] != Coverage::no_input) pending.push_back(block);
  }
  while (!pending.empty()) {
    const Block& block = graph.blocks[pending.back()];
    const std::uint32_t input = witness[pending.back()];
    pending.pop_back();
    const auto reach = [&](BlockId other) {
      if (other == no_block || witness[other] != Coverage::no_input) return;
      witness[other] = input;
      pending.push_back(other);
    };
    reach(block.dominator);
    if (block.successors.size() == 1 && graph.blocks[block.successors.front()].counters == 0) {
      reach(block.successors.front());
    }
  }
}

Coverage measure_coverage(const StoredTarget& target, Progress& progress) {
  return measure_coverage(
      target, target.inputs({Subfolder::queue, Subfolder::max, Subfolder::crashes}), progress);
}

Coverage measure_coverage(const StoredTarget& target, std::vector<InputFile> inputs,
                          Progress& progress) {
  Coverage coverage{.inputs = std::move(inputs)};
  SearchSettings settings = target.settings;
  settings.annotations = false;
  Replayer replayer(settings, {.tables = true});
  Witnesses witnesses(coverage.inputs);
  coverage.nanoseconds.resize(coverage.inputs.size());
  replayer.run_each(views_of(coverage.inputs), [&](std::size_t input, const Run& run) {
    progress.show("replaying inputs", input, coverage.inputs.size());
    witnesses.add(input, run);
    if (run.outcome == Outcome::ok) coverage.nanoseconds[input] = run.nanoseconds;
  });
  coverage.modules = replayer.executor().modules();
  coverage.graph = read_graph(replayer.tables(), coverage.modules);
  witnesses.hand_over(coverage);
  for (BlockId block = 0; block < coverage.witness.size(); block++) {
    coverage.is_counted.push_back(coverage.has_run(block));
  }
  infer_witnesses(coverage.graph, coverage.witness);
  return coverage;
}

}  // namespace ijon
