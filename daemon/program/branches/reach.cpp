#include "program/branches/reach.h"

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "program/branches/sightings.h"
#include "program/branches/tuning.h"

namespace ijon {
namespace {

Reached reached_by(const Fact& fact) {
  return fact.is_proved() ? Reached::yes : fact.is_possible() ? Reached::unknown : Reached::no;
}

std::size_t index_of_way(const SourceBlock& block, BlockId target) {
  return std::ranges::find(block.successors, target) - block.successors.begin();
}

std::vector<Block> with_dominators(const SourceProgram& program) {
  std::vector<Block> blocks;
  for (const SourceBlock& source : program.blocks) {
    blocks.push_back(
        {.entry = program.functions[source.function].entry, .successors = source.successors});
    std::erase(blocks.back().successors, blocks.back().entry);
  }
  find_dominators(blocks);
  return blocks;
}

// First finds all that may have happened. That shows which calls always returned and which ways
// were the only ones open, and with those it then finds what must have happened.
class Inference {
 public:
  Inference(const SourceProgram& program, const std::set<std::uint32_t>& failed,
            std::span<const Block> graph)
      : program_(program),
        failed_(failed),
        graph_(graph),
        blocks_(program.blocks.size()),
        callees_(program.symbols.size()) {
    for (BlockId id = 0; id < blocks_.size(); id++) {
      const std::vector<BlockId>& successors = program.blocks[id].successors;
      blocks_[id].ways.resize(successors.size());
      for (std::size_t way = 0; way < successors.size(); way++) {
        blocks_[successors[way]].sources.emplace_back(id, way);
      }
    }
    for (SymbolId id = 0; id < callees_.size(); id++) join_copies(id);
  }

  void add(const BlockSighting& sighting) {
    const BlockId id = original_of(sighting.mark.block);
    BlockState& block = blocks_[id];
    block.is_after_start |= sighting.is_after_start && sighting.mark.way == no_block;
    if (sighting.edge && sighting.fact.is_possible()) {
      const BlockId entered =
          sighting.mark.way < blocks_.size() ? original_of(sighting.mark.way) : id;
      blocks_[entered].edges.push_back(*sighting.edge);
    }
    if (sighting.mark.way == no_block) {
      block.start.raise(sighting.fact);
      return;
    }
    const std::size_t index = index_of_way(program_.blocks[sighting.mark.block], sighting.mark.way);
    if (index >= block.ways.size()) return;
    WayState& way = block.ways[index];
    way.fact.raise(sighting.fact);
    way.is_uncounted |= !sighting.edge;
    way.is_in_use |= sighting.is_in_use;
    if (sighting.is_after_start) {
      block.is_after_start = blocks_[program_.blocks[id].successors[index]].is_after_start = true;
    }
  }

  // A line may lie in several blocks. It shows that the first has started, if that leads to the
  // rest.
  void add(const StackLine& frame) {
    const auto file = std::ranges::find(program_.files, frame.file) - program_.files.begin();
    const auto is_it = [&](const SourceLine& line) {
      return line.line == frame.line && line.file == file;
    };
    BlockId first = no_block;
    for (BlockId id = 0; id < blocks_.size(); id++) {
      if (original_of(id) != id || std::ranges::none_of(program_.blocks[id].lines, is_it)) continue;
      if (first == no_block) first = id;
      BlockId above = id;
      while (above != no_block && above != first) above = graph_[above].dominator;
      if (above == no_block) return;
    }
    if (first == no_block) return;
    const std::vector<SourceLine>& lines = program_.blocks[first].lines;
    BlockState& block = blocks_[first];
    block.start.raise({Proof::by_failed_run, frame.input});
    block.is_after_start = true;
    block.sure_lines = std::max<std::size_t>(
        block.sure_lines, std::ranges::find_if(lines, is_it) - lines.begin() + 1);
  }

  void infer() {
    settle();
    find_leavers();
    knows_all_possible_ = true;
    settle();
  }

  // Over all inputs, a function that has ever thrown makes each call of it doubtful. In one run few
  // do.
  void refine(const BlockCoverage& coverage) {
    std::map<BlockId, std::vector<std::uint32_t>> doubtful;  // each with the edges that lead to it
    for (BlockId id = 0; id < blocks_.size(); id++) {
      if (is_doubtful(id)) doubtful[id] = edges_before(id);
    }
    std::map<BlockId, unsigned> tries;
    std::size_t runs_left = tuning::most_blocks_in_single_runs / (blocks_.size() + 1);
    for (std::size_t index = coverage.runs.size();
         index-- > 0 && runs_left > 0 && !doubtful.empty();) {
      const RunEdges& run = coverage.runs[index];
      const auto is_taken = [&](std::uint32_t edge) {
        return std::ranges::binary_search(run.edges, edge);
      };
      bool is_wanted = false;
      for (const auto& [id, edges] : doubtful) {
        if (std::ranges::none_of(edges, is_taken)) continue;
        is_wanted = true;
        tries[id]++;
      }
      if (!is_wanted) continue;
      runs_left--;
      learn_from(coverage, run);
      std::erase_if(doubtful, [&](const auto& each) {
        return !is_doubtful(each.first) || tries[each.first] >= tuning::most_runs_for_a_block;
      });
    }
    settle();
  }

  [[nodiscard]] BlockReach reach_of(BlockId copy) const {
    const BlockId id = original_of(copy);
    const BlockState& block = blocks_[id];
    const SourceBlock& source = program_.blocks[id];
    BlockReach reach{
        .witness = block.start.is_proved() ? block.start.witness : BlockCoverage::no_input,
        .has_never_run = !block.start.is_possible() && source.ending != Ending::aside,
        .has_ended = block.end.is_proved(),
        .is_after_start = block.is_after_start && block.start.is_proved()};
    reach.hides_edge = program_.functions[source.function].entry == id;
    for (const auto& [from, way] : block.sources) {
      reach.hides_edge |= program_.blocks[from].ending == Ending::choice;
      reach.is_uncounted |= blocks_[from].ways[way].is_uncounted;
    }
    reach.hides_edge &= reach.has_never_run;
    for (const WayState& way : block.ways) reach.ways.push_back(reached_by(way.fact));
    for (const SourceLine& line : source.lines) {
      const bool is_first =
          (reach.lines.empty() && line.earlier_calls == 0) || reach.lines.size() < block.sure_lines;
      reach.lines.push_back(
          reached_by(is_first ? block.start : fact_after(id, line.earlier_calls)));
    }
    reach.ways.resize(program_.blocks[copy].successors.size());
    reach.lines.resize(program_.blocks[copy].lines.size());
    return reach;
  }

 private:
  struct WayState {
    Fact fact;
    bool is_uncounted = false;
    bool is_in_use = false;  // a copy of its mark is left in a function that has run
  };
  struct BlockState {
    Fact start;
    Fact end;  // it got past its last call
    std::vector<WayState> ways;
    std::vector<std::pair<BlockId, std::size_t>> sources;  // the ways that lead to it
    std::vector<std::uint32_t> edges;  // that count its start or a way to it, and were taken
    std::size_t sure_lines = 0;        // that are known to have run, whether or not it ended
    bool is_after_start = false;
  };
  struct Callee {
    BlockId entry = no_block;  // set if the name stands for one function
    std::vector<BlockId> returns;
    bool may_leave = false;  // by an exception, a long jump or an exit
  };

  [[nodiscard]] bool is_doubtful(BlockId id) const {
    return blocks_[id].end.proof == Proof::possible && !program_.blocks[id].lines.empty() &&
           program_.blocks[id].ending != Ending::stop;
  }

  [[nodiscard]] std::vector<std::uint32_t> edges_before(BlockId id) const {
    while (blocks_[id].edges.empty() && graph_[id].dominator != no_block) id = graph_[id].dominator;
    return blocks_[id].edges;
  }

  void learn_from(const BlockCoverage& coverage, const RunEdges& run) {
    Inference single(program_, failed_, graph_);
    for (const BlockSighting& sighting : sightings_of(program_, coverage, &run))
      single.add(sighting);
    single.infer();
    for (BlockId id = 0; id < blocks_.size(); id++) {
      const BlockState& seen = single.blocks_[id];
      if (seen.start.is_proved()) blocks_[id].start.raise(seen.start);
      if (seen.end.is_proved()) blocks_[id].end.raise(seen.end);
      const std::vector<SourceLine>& lines = program_.blocks[id].lines;
      std::size_t& sure = blocks_[id].sure_lines;
      while (seen.start.is_proved() && sure < lines.size() &&
             single.fact_after(id, lines[sure].earlier_calls).is_proved())
        sure++;
    }
  }

  // Each object file has its own copy of an inline function, and the first stands for them all.
  void join_copies(SymbolId symbol) {
    const std::vector<FunctionId>& copies = program_.symbols[symbol].functions;
    if (copies.empty() || program_.symbols[symbol].is_signature) return;
    const SourceFunction& first = program_.functions[copies[0]];
    const auto same_shape = [](const SourceBlock& one, const SourceBlock& other) {
      return one.successors.size() == other.successors.size() &&
             one.lines.size() == other.lines.size();
    };
    bool is_one = true;
    for (const FunctionId id : std::span(copies).subspan(1)) {
      const SourceFunction& copy = program_.functions[id];
      const bool is_same =
          copy.line == first.line &&
          std::filesystem::path(copy.file).filename() ==
              std::filesystem::path(first.file).filename() &&
          std::ranges::equal(program_.blocks_of(id), program_.blocks_of(copies[0]), same_shape);
      if (is_same) originals_[id] = first.entry;
      is_one &= is_same;
    }
    if (!is_one) return;
    callees_[symbol].entry = first.entry;
    for (BlockId id = first.entry; id < first.end; id++) {
      if (program_.blocks[id].ending == Ending::returns) callees_[symbol].returns.push_back(id);
    }
  }

  [[nodiscard]] BlockId original_of(BlockId block) const {
    const FunctionId function = program_.blocks[block].function;
    const auto original = originals_.find(function);
    if (original == originals_.end()) return block;
    return original->second + block - program_.functions[function].entry;
  }

  [[nodiscard]] bool may_leave(const SourceCall& call) const {
    const bool is_foreign = program_.symbols[call.callee].functions.empty();
    return callees_[call.callee].may_leave || (is_foreign && call.may_throw && has_caught_);
  }

  [[nodiscard]] bool may_return(const SourceCall& call) const {
    const Callee& callee = callees_[call.callee];
    return callee.entry == no_block || std::ranges::any_of(callee.returns, [&](BlockId id) {
             return blocks_[id].end.is_possible();
           });
  }

  // That the block got past so many of its calls.
  [[nodiscard]] Fact fact_after(BlockId id, std::size_t count) const {
    const std::vector<SourceCall>& calls = program_.blocks[id].calls;
    Fact fact = blocks_[id].start;
    if (!knows_all_possible_ || fact.proof != Proof::by_good_run)
      fact = fact.at_most(Proof::possible);
    for (const SourceCall& call : std::span(calls).first(std::min(count, calls.size())))
      fact = past(call, fact);
    fact.raise(blocks_[id].end);
    return fact;
  }

  [[nodiscard]] Fact past(const SourceCall& call, const Fact& before) const {
    if (!may_return(call)) return {};
    return may_leave(call) ? before.at_most(Proof::possible) : before;
  }

  void find_leavers() {
    for (BlockId id = 0; id < blocks_.size(); id++) {
      has_caught_ |= blocks_[id].start.is_possible() &&
                     std::ranges::any_of(program_.blocks[id].calls, [&](const SourceCall& call) {
                       return program_.symbols[call.callee].name == "__cxa_begin_catch";
                     });
    }
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (BlockId id = 0; id < blocks_.size(); id++) {
        const SourceBlock& block = program_.blocks[id];
        // After a failed run nothing is inferred anyway, so its abort makes no call doubtful.
        const Fact& start = blocks_[id].start;
        if (!start.is_possible() || failed_.contains(start.witness)) continue;
        const bool leaves = block.ending == Ending::stop ||
                            std::ranges::any_of(block.calls, [&](const SourceCall& call) {
                              return may_leave(call);
                            });
        if (!leaves) continue;
        const SourceFunction& function = program_.functions[block.function];
        has_changed |= !std::exchange(callees_[function.symbol].may_leave, true);
        if (program_.symbols[function.symbol].is_address_taken) {
          has_changed |= !std::exchange(callees_[function.signature].may_leave, true);
        }
      }
    }
  }

  void settle() {
    for (has_changed_ = true; std::exchange(has_changed_, false);) {
      for (BlockId id = blocks_.size(); id-- > 0;) look_back(id);
      for (BlockId id = 0; id < blocks_.size(); id++) {
        if (!blocks_[id].start.is_possible()) continue;
        follow_calls(id);
        follow_ways(id);
      }
    }
  }

  void raise(Fact& fact, const Fact& other) { has_changed_ |= fact.raise(other); }

  void enter(BlockId from, BlockId to, const Fact& fact) {
    raise(blocks_[to].start, fact);
    if (fact.is_possible() && blocks_[from].is_after_start) {
      has_changed_ |= !std::exchange(blocks_[to].is_after_start, true);
    }
  }

  void look_back(BlockId id) {
    BlockState& block = blocks_[id];
    const bool goes_next = program_.blocks[id].ending == Ending::next;
    for (const WayState& way : block.ways) {
      if (!goes_next || &way == block.ways.data()) raise(block.end, way.fact);
    }
    raise(block.start, block.end);
    if (!block.start.is_possible()) return;
    if (graph_[id].dominator != no_block) raise(blocks_[graph_[id].dominator].start, block.start);
    if (program_.blocks[id].ending == Ending::aside) return;
    std::vector<Fact*> open;
    for (const auto& [from, way] : block.sources) {
      Fact& fact = blocks_[from].ways[way].fact;
      if (block.sources.size() == 1 || (knows_all_possible_ && fact.is_possible()))
        open.push_back(&fact);
    }
    if (open.size() == 1) raise(*open[0], block.start);
  }

  void follow_calls(BlockId id) {
    Fact fact = fact_after(id, 0);
    for (const SourceCall& call : program_.blocks[id].calls) {
      const Callee& callee = callees_[call.callee];
      if (callee.entry != no_block) enter(id, callee.entry, fact);
      if (callee.returns.size() == 1 && blocks_[id].end.is_proved()) {
        raise(blocks_[callee.returns[0]].end, blocks_[id].end);
      }
      fact = past(call, fact);
      fact.raise(blocks_[id].end);
    }
    raise(blocks_[id].end, fact);
  }

  void follow_ways(BlockId id) {
    const SourceBlock& source = program_.blocks[id];
    BlockState& block = blocks_[id];
    if (source.ending == Ending::next && !block.ways.empty()) {
      const BlockId next = source.successors[0];
      if (knows_all_possible_ ? block.end.is_proved() : !program_.blocks[next].has_start_mark) {
        raise(block.ways[0].fact, block.end);
      }
    }
    if (source.ending == Ending::choice) follow_choice(source, block);
    for (std::size_t way = 0; way < block.ways.size(); way++) {
      enter(id, source.successors[way], block.ways[way].fact);
    }
  }

  void follow_choice(const SourceBlock& source, BlockState& block) {
    const auto is_open = [](const WayState& way) { return way.fact.is_possible(); };
    const std::size_t dropped = index_of_way(source, source.droppable_way);
    if (dropped < block.ways.size() && !block.ways[dropped].is_in_use) {
      raise(block.ways[dropped].fact, block.end.at_most(Proof::possible));
    }
    if (!knows_all_possible_ || !block.end.is_proved() || !block.is_after_start) return;
    // It went some way, and so one on which it stopped before it met a counter.
    if (std::ranges::none_of(block.ways, is_open)) {
      for (WayState& way : block.ways) {
        if (way.is_uncounted) raise(way.fact, block.end.at_most(Proof::possible));
      }
    }
    if (std::ranges::count_if(block.ways, is_open) == 1) {
      raise(std::ranges::find_if(block.ways, is_open)->fact, block.end);
    }
  }

  const SourceProgram& program_;
  const std::set<std::uint32_t>& failed_;
  std::span<const Block> graph_;
  std::vector<BlockState> blocks_;
  std::vector<Callee> callees_;                        // by symbol
  std::unordered_map<FunctionId, BlockId> originals_;  // of copies: the entry of the first
  bool has_caught_ = false;
  bool knows_all_possible_ = false;
  bool has_changed_ = false;
};

}  // namespace

std::vector<BlockReach> find_reach(const SourceProgram& program, const BlockCoverage& coverage) {
  const std::vector<Block> graph = with_dominators(program);
  Inference inference(program, coverage.failed, graph);
  for (const BlockSighting& sighting : sightings_of(program, coverage)) inference.add(sighting);
  for (const StackLine& frame : coverage.stack_lines) inference.add(frame);
  inference.infer();
  inference.refine(coverage);
  std::vector<BlockReach> reach;
  reach.reserve(program.blocks.size());
  for (BlockId id = 0; id < program.blocks.size(); id++) reach.push_back(inference.reach_of(id));
  return reach;
}

Reached reach_of_way(const SourceProgram& program, std::span<const BlockReach> reach, BlockId block,
                     BlockId target) {
  const std::size_t index = index_of_way(program.blocks[block], target);
  return index < reach[block].ways.size() ? reach[block].ways[index] : Reached::unknown;
}

}  // namespace ijon
