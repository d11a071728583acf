// Which blocks of a program some inputs reach. A witness of a block is an input that reaches it,
// known by the number that the caller gave it.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "execute/run.h"
#include "program/graph/graph.h"

namespace ijon {

// A line that was on the stack when an input crashed. A run that stops may leave no count for it.
struct StackLine {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t input = 0;
};

// The edges of one run that ended well.
struct RunEdges {
  std::uint32_t input = 0;
  std::vector<std::uint32_t> edges;  // in order
};

struct BlockCoverage {
  static constexpr std::uint32_t no_input = UINT32_MAX;

  [[nodiscard]] bool has_run(BlockId block) const { return witness[block] != no_input; }
  [[nodiscard]] const std::string& module_of(BlockId block) const {
    return modules[graph.blocks[block].module].path;
  }

  std::vector<Module> modules;
  Graph graph;                         // from gcc it has only the blocks that ran, with no function
  std::vector<std::uint32_t> witness;  // for each block, a short input that reaches it
  std::vector<bool> is_counted;        // for each block: a counter says so, not only the graph
  std::set<std::uint32_t>
      failed;  // the inputs that did not end well, and may have stopped anywhere
  // These two may be left empty, at the cost of more that is unknown.
  std::vector<StackLine> stack_lines;
  std::vector<RunEdges> runs;
};

// For each edge, the shortest input that took it. One that ended well goes before any other.
class EdgeWitnesses {
 public:
  void add(std::uint32_t input, std::size_t input_size, const Run& run);
  // Fills in the rest, given the modules and the graph.
  void hand_over(BlockCoverage& coverage) const;

 private:
  struct Witness {
    void keep_shorter(const Witness& other) {
      if (std::tie(other.has_failed, other.size) < std::tie(has_failed, size)) *this = other;
    }

    std::uint32_t input = BlockCoverage::no_input;
    std::size_t size = SIZE_MAX;
    bool has_failed = true;
  };

  void add_edge(std::uint64_t edge, const Witness& witness);

  std::vector<Witness> numbered_;               // clang's edges
  std::map<std::uint64_t, Witness> addressed_;  // gcc's
};

// Finds witnesses for the blocks that have no counter, from the counted blocks that cannot run
// without them.
void infer_witnesses(const Graph& graph, std::vector<std::uint32_t>& witness);

}  // namespace ijon
