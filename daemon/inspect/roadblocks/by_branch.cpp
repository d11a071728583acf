#include <algorithm>
#include <map>
#include <tuple>

#include "inspect/roadblocks/candidates.h"
#include "inspect/roadblocks/condition.h"

namespace ijon {
namespace {

// Walks the graph many times. It avoids clearing the marks of visited blocks between walks.
class Walker {
 public:
  explicit Walker(const Coverage& coverage)
      : coverage_(coverage), last_walk_(coverage.graph.blocks.size()) {}

  // The blocks that never ran and that `ways` lead to, through calls too.
  const std::vector<BlockId>& unreached_behind(const std::vector<BlockId>& ways) {
    return walk(ways, false);
  }

  bool is_in_loop(BlockId block) {
    walk(coverage_.graph.blocks[block].successors, true);
    return last_walk_[block] == walk_;
  }

 private:
  const std::vector<BlockId>& walk(const std::vector<BlockId>& ways, bool through_reached) {
    walk_++;
    found_.clear();
    const auto enter = [&](const std::vector<BlockId>& blocks) {
      for (const BlockId block : blocks) {
        if (last_walk_[block] == walk_ || coverage_.has_run(block) != through_reached) continue;
        last_walk_[block] = walk_;
        found_.push_back(block);
      }
    };
    enter(ways);
    for (std::size_t next = 0; next < found_.size();) {
      const Block& block = coverage_.graph.blocks[found_[next++]];
      enter(block.successors);
      if (!through_reached) enter(block.callees);
    }
    return found_;
  }

  const Coverage& coverage_;
  std::vector<std::uint32_t> last_walk_;
  std::uint32_t walk_ = 0;
  std::vector<BlockId> found_;
};

struct Branch {
  BlockId block = no_block;
  std::vector<BlockId> closed;  // its successors that never ran
  const Comparisons::value_type* comparison = nullptr;
  bool is_in_loop = false;
};

// Code that ran only before the fork server started is known from the graph but has no count.
bool ran_before_inputs(const Coverage& coverage, BlockId block) {
  const std::vector<Block>& blocks = coverage.graph.blocks;
  while (blocks[block].counters == 0 && blocks[block].dominator != no_block) {
    block = blocks[block].dominator;
  }
  return !coverage.is_counted[block];
}

// A block may compare several things. One that never matched is the likelier obstacle, and a call
// of strcmp says more than the test of its result.
const Comparisons::value_type* deciding_comparison(const Comparisons& comparisons,
                                                   const Block& block) {
  const auto merit = [](const SeenComparison& comparison) {
    return comparison.was_equal ? 0 : 1 + static_cast<int>(comparison.is_of_bytes());
  };
  const Comparisons::value_type* best = nullptr;
  const auto end = comparisons.lower_bound({block.module, block.end});
  for (auto each = comparisons.lower_bound({block.module, block.start}); each != end; ++each) {
    if (best == nullptr || merit(each->second) >= merit(best->second)) best = &*each;
  }
  return best;
}

std::vector<Branch> one_way_branches(const Findings& findings, Walker& walker) {
  const Coverage& coverage = findings.coverage;
  std::vector<Branch> branches;
  for (BlockId id = 0; id < coverage.graph.blocks.size(); id++) {
    const Block& block = coverage.graph.blocks[id];
    if (!coverage.has_run(id)) continue;
    Branch branch{id, block.successors};
    std::erase_if(branch.closed, [&](BlockId next) { return coverage.has_run(next); });
    if (branch.closed.empty() || branch.closed.size() == block.successors.size()) continue;
    branch.is_in_loop = walker.is_in_loop(id);
    branch.comparison = deciding_comparison(findings.comparisons, block);
    if (branch.is_in_loop || branch.comparison != nullptr || !ran_before_inputs(coverage, id)) {
      branches.push_back(std::move(branch));
    }
  }
  return branches;
}

// Addresses that may have the branch's line, the likeliest first. The jump is its block's last
// instruction, except that a switch is spread out.
std::vector<std::uint64_t> addresses_of(const Branch& branch, const Block& block) {
  std::vector<std::uint64_t> addresses{block.end - 1};
  if (branch.comparison != nullptr) {
    const bool is_better = block.successors.size() > 2 || block.ends_function;
    addresses.insert(is_better ? addresses.begin() : addresses.end(),
                     branch.comparison->first.second);
  }
  addresses.push_back(block.start);
  return addresses;
}

Place place_of(const Findings& findings, const Branch& branch) {
  const std::string& module = findings.coverage.module_of(branch.block);
  const Block& block = findings.coverage.graph.blocks[branch.block];
  const std::span<const Place> home = findings.names.at(module, block.start);
  if (home.empty()) return {};
  for (const std::uint64_t address : addresses_of(branch, block)) {
    const std::span<const Place> places = findings.names.at(module, address);
    if (places.empty() || places.back().function != home.back().function) continue;
    if (places.front().line == 0) continue;
    if (const Place* place = own_place(places)) return *place;
  }
  const Place* place = own_place(home);
  return place == nullptr ? home.front() : *place;
}

// The optimiser makes one switch of a row of ifs, and gives it the line of the first.
std::uint32_t line_of_missed_case(const Findings& findings, const Branch& branch,
                                  const Place& place) {
  constexpr std::uint32_t most_lines = 20;
  const std::span<const std::string> lines = findings.sources.lines(place.file);
  if (branch.comparison == nullptr || branch.comparison->second.kind != IJON_COMPARISON_CASE ||
      read_condition(lines, place.line).keyword != "if") {
    return place.line;
  }
  const std::string missed = branch.comparison->second.right();
  for (std::uint32_t line = place.line; line < place.line + most_lines; line++) {
    for (const Clause& clause : read_condition(lines, line).clauses) {
      if (!missed.empty() && clause.right == missed) return line;
    }
  }
  return place.line;
}

// Whether this is the loop of a persistent-mode harness. It is no roadblock, since the fuzzer
// decides when it ends and the input does not.
bool is_harness_loop(const Findings& findings, const Place& place) {
  const std::span<const std::string> lines = findings.sources.lines(place.file);
  return place.line != 0 && place.line <= lines.size() &&
         lines[place.line - 1].find("while (__AFL_LOOP") != std::string::npos;
}

// Whether the branch is really a call that may throw. clang's table shows such a call as a branch
// whose second successor unwinds the stack. It is recognised because that successor starts at a
// closing brace, or because the line has no condition.
bool is_unwinding(const Findings& findings, const Branch& branch, const Place& place) {
  const Block& block = findings.coverage.graph.blocks[branch.block];
  if (!block.has_calls || block.successors.size() != 2 || place.file.ends_with(".c") ||
      branch.closed.front() != block.successors.back()) {
    return false;
  }
  const Condition condition = read_condition(findings.sources.lines(place.file), place.line);
  if (condition.keyword.empty() && condition.clauses.size() == 1) return true;
  const Place* landing =
      own_place(findings.names.at(findings.coverage.module_of(branch.block),
                                  findings.coverage.graph.blocks[branch.closed.front()].start));
  if (landing == nullptr || branch.comparison != nullptr) return false;
  const std::span<const std::string> lines = findings.sources.lines(landing->file);
  return landing->line <= lines.size() && lines[landing->line - 1].ends_with('}');
}

void ask_names(const Findings& findings, const std::vector<Branch>& branches, Walker& walker) {
  const Coverage& coverage = findings.coverage;
  std::vector<BlockId> closed;
  for (const Branch& branch : branches) {
    closed.insert(closed.end(), branch.closed.begin(), branch.closed.end());
    for (const std::uint64_t address : addresses_of(branch, coverage.graph.blocks[branch.block])) {
      findings.names.ask(coverage.module_of(branch.block), address);
    }
  }
  for (const BlockId block : walker.unreached_behind(closed)) {
    findings.names.ask(coverage.module_of(block), coverage.graph.blocks[block].start);
  }
  findings.names.resolve(&findings.progress);
}

// An edge that many branches lead to, such as one in an error handler, is shared among them. An
// edge of the C++ library counts for nothing.
void weigh(const Findings& findings, Walker& walker, const std::vector<std::vector<BlockId>>& ways,
           std::vector<RoadblockCandidate>& candidates) {
  const Coverage& coverage = findings.coverage;
  const std::vector<Block>& blocks = coverage.graph.blocks;
  std::vector<std::uint32_t> sharers(blocks.size());
  for (std::size_t index = 0; index < ways.size(); index++) {
    findings.progress.show("ranking branches", index, 2 * ways.size());
    for (const BlockId block : walker.unreached_behind(ways[index])) sharers[block]++;
  }
  std::vector<std::uint32_t> edges(blocks.size());
  for (BlockId block = 0; block < blocks.size(); block++) {
    if (sharers[block] == 0) continue;
    const auto places = findings.names.at(coverage.module_of(block), blocks[block].start);
    if (places.empty() || !places.front().is_library()) edges[block] = blocks[block].counters;
  }
  for (std::size_t index = 0; index < ways.size(); index++) {
    findings.progress.show("ranking branches", ways.size() + index, 2 * ways.size());
    for (const BlockId block : walker.unreached_behind(ways[index])) {
      candidates[index].reachable_edges += edges[block];
      candidates[index].hidden_edges += static_cast<double>(edges[block]) / sharers[block];
    }
  }
}

}  // namespace

std::vector<RoadblockCandidate> candidates_by_branch(const Findings& findings) {
  Walker walker(findings.coverage);
  const std::vector<Branch> branches = one_way_branches(findings, walker);
  ask_names(findings, branches, walker);

  // Inlining and unrolling copy a line, and && makes several branches of it.
  std::map<std::tuple<std::string, std::uint32_t, BlockId>, std::size_t> by_line;
  std::vector<RoadblockCandidate> candidates;
  std::vector<std::vector<BlockId>> ways;
  std::vector<std::size_t> most_behind;
  for (const Branch& branch : branches) {
    findings.progress.show("placing branches", &branch - branches.data(), branches.size());
    Place place = place_of(findings, branch);
    if (place.is_library() || is_unwinding(findings, branch, place) ||
        is_harness_loop(findings, place))
      continue;
    place.line = line_of_missed_case(findings, branch, place);
    const BlockId apart = place.line == 0 ? branch.block : no_block;
    const std::size_t index =
        by_line.try_emplace({place.file, place.line, apart}, ways.size()).first->second;
    if (index == ways.size()) {
      candidates.emplace_back();
      ways.emplace_back();
      most_behind.push_back(0);
    }
    ways[index].insert(ways[index].end(), branch.closed.begin(), branch.closed.end());
    // Of the branches on one line, the one that hides the most code represents the line.
    const std::size_t behind = walker.unreached_behind(branch.closed).size();
    if (behind <= most_behind[index]) continue;
    most_behind[index] = behind;
    candidates[index] = {std::move(place), findings.coverage.witness[branch.block],
                         branch.comparison == nullptr ? nullptr : &branch.comparison->second,
                         branch.is_in_loop};
  }
  weigh(findings, walker, ways, candidates);
  std::erase_if(candidates,
                [](const RoadblockCandidate& each) { return each.reachable_edges == 0; });
  return candidates;
}

}  // namespace ijon
