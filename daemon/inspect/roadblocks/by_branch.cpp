#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "inspect/roadblocks/candidates.h"
#include "inspect/roadblocks/suggestion.h"
#include "inspect/roadblocks/tuning.h"

namespace ijon {
namespace {

// Walks the source many times. It avoids clearing the marks of visited blocks between walks.
class Walker {
 public:
  explicit Walker(const Evidence& evidence)
      : program_(evidence.program()),
        reach_(evidence.reach()),
        last_walk_(reach_.size()),
        has_been_called_(program_.symbols.size()) {
    for (BlockId block = 0; block < reach_.size(); block++) {
      if (!reach_[block].has_run()) continue;
      has_been_called_[program_.functions[program_.blocks[block].function].symbol] = true;
      for (const SourceCall& call : program_.blocks[block].calls)
        has_been_called_[call.callee] = true;
    }
  }

  // The blocks that never ran and that `ways` lead to, through calls and pointers too.
  const std::vector<BlockId>& unreached_behind(std::span<const ClosedWay> ways) {
    walk_++;
    found_.clear();
    for (const ClosedWay& way : ways) enter(way.way->target);
    for (std::size_t next = 0; next < found_.size();) {
      const SourceBlock& block = program_.blocks[found_[next++]];
      for (const BlockId successor : block.successors) enter(successor);
      for (const SourceCall& call : block.calls) {
        if (has_been_called_[call.callee]) continue;
        for (const FunctionId function : program_.symbols[call.callee].functions) {
          enter(program_.functions[function].entry);
        }
      }
    }
    return found_;
  }

 private:
  void enter(BlockId block) {
    if (reach_[block].has_run() || std::exchange(last_walk_[block], walk_) == walk_) return;
    found_.push_back(block);
  }

  const SourceProgram& program_;
  const std::vector<BlockReach>& reach_;
  std::vector<std::uint32_t> last_walk_;
  std::vector<bool> has_been_called_;
  std::uint32_t walk_ = 0;
  std::vector<BlockId> found_;
};

// Where the flow of values rules nothing out, many runs may. They show an operand that never moves,
// or a byte that takes all manner of values but one, which mutation would have tried.
DeadReason dead_reason_from_hooks(const Way& way, const SeenComparison* seen) {
  if (seen == nullptr || seen->is_of_bytes() || seen->hits < tuning::least_telling_hits)
    return DeadReason::none;
  const bool is_equality = way.relation == "==" || way.relation == "!=";
  if (seen->is_still() && is_equality) return DeadReason::still;
  const bool is_spread =
      seen->first.a_size == 1 && seen->values.size() >= tuning::least_spread_bytes;
  return is_spread && way.relation == "==" && seen->kind != IJON_COMPARISON_INTEGERS
             ? DeadReason::filtered
             : DeadReason::none;
}

// The flow of values loses a length that goes through a pointer, or into the difference of two. An
// operand that gets up to just the length of a buffer of the harness's is taken for the room in it.
std::optional<std::uint64_t> buffer_tested(const Evidence& evidence, const ClosedWay& way,
                                           const SeenComparison* seen) {
  if (seen == nullptr || seen->kind >= IJON_COMPARISON_CASE) return std::nullopt;
  const SourceBranch& branch = evidence.branch_of(way);
  // Room that shrinks is input's to use up.
  if (branch.constant && seen->has_moved && way.way->relation[0] != '>') return std::nullopt;
  for (const std::uint64_t greatest : std::span(seen->greatest).first(seen->constant ? 1 : 2)) {
    if (evidence.buffers().has(greatest, branch)) return greatest;
  }
  return std::nullopt;
}

// The code that runs seems to keep the way closed: it never moves the operands, or lets two
// variables meet and never cross. A function that is never called and sets one of them need not
// keep to that.
std::optional<FunctionId> missing_call(const Evidence& evidence, const ClosedWay& way,
                                       const SeenComparison* seen) {
  if (seen == nullptr || seen->is_of_bytes()) return std::nullopt;
  const bool is_held = seen->kind == IJON_COMPARISON_INTEGERS && seen->was_equal &&
                       seen->hits >= tuning::least_telling_inputs;
  return is_held || seen->is_still() ? evidence.uncalled().writer_for(way.block) : std::nullopt;
}

// Where the flow of values allows nothing, the hooks may know better: a structure that is laid over
// the input has no assignments.
JudgedWay judge(const Evidence& evidence, const ClosedWay& way, const WayCause& found) {
  const SourceBranch& branch = evidence.branch_of(way);
  const SeenComparison* seen = evidence.comparison(way);
  JudgedWay judged{.way = way, .comparison = seen};
  if (found.cause != Cause::input || !found.is_vague) judged.remedy = found.remedy;
  const bool has_moved = seen != nullptr && seen->has_moved;
  const bool is_ordering = way.way->relation[0] == '<' || way.way->relation[0] == '>';
  const bool is_far =
      seen != nullptr ? seen->distance >= tuning::least_hopeless_distance && !seen->is_of_bytes()
                      : branch.constant && is_huge(*branch.constant);
  if (way.way->is_assertion) {
    judged.dead_reason = DeadReason::assertion;
  } else if (is_ordering && is_far) {
    judged.dead_reason = DeadReason::far;
  } else if (is_ordering && branch.constant && is_huge(*branch.constant)) {
    return judged;
  } else if ((judged.buffer_length = buffer_tested(evidence, way, seen))) {
    judged.cause = Cause::harness;
  } else if (const auto writer = missing_call(evidence, way, seen);
             writer && found.cause == Cause::input) {
    judged.cause = Cause::harness;
    judged.remedy = Remedy{*writer};
  } else if (found.cause == Cause::input || (has_moved && !found.operands_vary)) {
    if (found.is_vague) judged.dead_reason = dead_reason_from_hooks(*way.way, seen);
  } else if (found.cause || !found.operands_vary) {
    judged.cause = found.cause.value_or(Cause::harness);
    judged.needs_allocation = found.needs_allocation;
  } else {
    judged.dead_reason = DeadReason::no_such_value;
  }
  return judged;
}

auto standing_of(const JudgedWay& judged) {
  return std::tuple(judged.dead_reason != DeadReason::none, judged.cause != Cause::input,
                    judged.cause != Cause::harness);
}

// A line may have several branches, and the parts of a condition may stand on several lines.
std::vector<std::vector<JudgedWay>> group(const Evidence& evidence) {
  const std::vector<ClosedWay> ways = evidence.closed_ways();
  const std::vector<WayCause> causes = find_causes(evidence.program(), evidence.reach(), ways);
  std::map<std::pair<std::string, std::uint32_t>, std::size_t> by_line;
  std::map<BlockId, std::size_t> by_target;
  std::vector<std::vector<JudgedWay>> groups;
  for (std::size_t index = 0; index < ways.size(); index++) {
    const SourceBranch& branch = evidence.branch_of(ways[index]);
    const auto sibling = by_target.find(ways[index].way->target);
    const std::size_t fallback = sibling == by_target.end() ? groups.size() : sibling->second;
    const std::size_t chosen =
        by_line.try_emplace({branch.file, branch.line}, fallback).first->second;
    if (!evidence.reach()[ways[index].way->target].has_run())
      by_target.try_emplace(ways[index].way->target, chosen);
    if (chosen == groups.size()) groups.emplace_back();
    groups[chosen].push_back(judge(evidence, ways[index], causes[index]));
  }
  return groups;
}

// Of the ways that are likeliest to open, the one that hides the most code speaks for all.
Roadblock describe(const Findings& findings, const Evidence& evidence, Walker& walker,
                   const std::vector<JudgedWay>& judged_ways) {
  std::multimap<std::tuple<bool, bool, bool, bool, std::int64_t, bool>, const JudgedWay*> order;
  for (const JudgedWay& each : judged_ways) {
    const std::int64_t behind = std::ssize(walker.unreached_behind({&each.way, 1}));
    order.emplace(std::tuple_cat(std::tuple(behind == 0), standing_of(each),
                                 std::tuple(-behind, !suggest(evidence, each).edit)),
                  &each);
  }
  const JudgedWay& first = *order.begin()->second;
  const SourceBranch& branch = evidence.branch_of(first.way);
  const SourceProgram& program = evidence.program();
  Roadblock roadblock{.place = {program.functions[program.blocks[first.way.block].function].name,
                                branch.file, branch.line},
                      .cause = first.cause,
                      .is_dead_check = first.dead_reason != DeadReason::none,
                      .input = findings.coverage.inputs[evidence.witness(first.way.block)].path,
                      .suggestion = suggest(evidence, first)};
  if (first.comparison != nullptr && !branch.is_switch() &&
      first.comparison->kind != IJON_COMPARISON_CASE) {
    const SeenComparison seen = first.comparison->against(branch.constant);
    roadblock.left = seen.left();
    roadblock.right = seen.right();
  } else if (first.comparison != nullptr) {
    std::tie(roadblock.left, roadblock.right) = first.comparison->nearest_to_case(
        branch.is_switch() ? *first.way.way->value : *branch.constant);
  }
  if (first.remedy && first.dead_reason == DeadReason::none) roadblock.gate = first.remedy->gate;
  for (const auto& [rank, each] : order) {
    // A way to code that has run anyway matters only where the line has no other.
    if (std::get<0>(rank) != std::get<0>(order.begin()->first)) break;
    if (standing_of(*each) == standing_of(first)) roadblock.ways.push_back(each->way);
    if (std::ranges::count(roadblock.missing, each->way.way->text) == 0)
      roadblock.missing.push_back(each->way.way->text);
  }
  return roadblock;
}

// The blocks with an edge that the roadblock hides. The further branches of its own line, which are
// mostly those of a macro, count as one with it.
std::vector<BlockId> hidden_blocks(const Evidence& evidence, Walker& walker,
                                   const Roadblock& roadblock) {
  const SourceProgram& program = evidence.program();
  std::vector<BlockId> hidden = walker.unreached_behind(roadblock.ways);
  std::set<BlockId> on_its_line;
  for (const BlockId block : hidden) {
    const SourceBlock& source = program.blocks[block];
    if (!source.branch || program.branches[*source.branch].line != roadblock.place.line ||
        program.branches[*source.branch].file != roadblock.place.file) {
      continue;
    }
    on_its_line.insert(source.successors.begin(), source.successors.end());
  }
  std::erase_if(hidden, [&](BlockId block) { return !evidence.reach()[block].hides_edge; });
  bool has_one = false;
  std::erase_if(hidden, [&](BlockId block) {
    return on_its_line.contains(block) && std::exchange(has_one, true);
  });
  return hidden;
}

// An edge that many branches lead to, such as one in an error handler, is shared among them.
void weigh(const Evidence& evidence, Walker& walker, std::vector<Roadblock>& roadblocks,
           Progress& progress) {
  std::vector<std::uint32_t> sharers(evidence.reach().size());
  std::size_t done = 0;
  for (const Roadblock& roadblock : roadblocks) {
    progress.show("ranking branches", done++, 2 * roadblocks.size());
    for (const BlockId block : hidden_blocks(evidence, walker, roadblock)) sharers[block]++;
  }
  for (Roadblock& roadblock : roadblocks) {
    progress.show("ranking branches", done++, 2 * roadblocks.size());
    for (const BlockId block : hidden_blocks(evidence, walker, roadblock)) {
      roadblock.reachable_edges++;
      roadblock.hidden_edges += 1.0 / sharers[block];
    }
  }
}

// One that only waits for a result from behind another adds its edges to that one's.
void credit_gates(std::vector<Roadblock>& roadblocks) {
  std::map<BlockId, Roadblock*> by_target;
  for (Roadblock& roadblock : roadblocks) {
    for (const ClosedWay& way : roadblock.ways) by_target.try_emplace(way.way->target, &roadblock);
  }
  for (const Roadblock& roadblock : roadblocks) {
    const auto gate = by_target.find(roadblock.gate);
    if (gate == by_target.end() || gate->second == &roadblock) continue;
    gate->second->hidden_edges += roadblock.hidden_edges;
    gate->second->reachable_edges += roadblock.reachable_edges;
  }
}

}  // namespace

std::vector<Roadblock> roadblocks_by_branch(const Findings& findings, const Evidence& evidence) {
  Walker walker(evidence);
  const std::vector<std::vector<JudgedWay>> groups = group(evidence);
  std::vector<Roadblock> roadblocks;
  for (const std::vector<JudgedWay>& judged_ways : groups) {
    findings.progress.show("placing branches", roadblocks.size(), groups.size());
    roadblocks.push_back(describe(findings, evidence, walker, judged_ways));
  }
  weigh(evidence, walker, roadblocks, findings.progress);
  credit_gates(roadblocks);
  // Each hides its own way at least.
  for (Roadblock& each : roadblocks)
    each.reachable_edges = std::max<std::uint64_t>(each.reachable_edges, 1);
  return roadblocks;
}

}  // namespace ijon
