#include "program/branches/causes.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "program/branches/outside.h"

namespace ijon {
namespace {

using Kind = Term::Kind;

bool allows(const SourceBranch& branch, const Way& way, const Values& values) {
  if (values.is_anything) return true;
  if (branch.is_switch() && way.value) return values.has(*way.value);
  return std::ranges::any_of(values.numbers, [&](std::int64_t number) {
    if (!branch.is_switch()) return (number != 0) == (way.value != 0);
    return std::ranges::count(branch.ways, number, &Way::value) == 0;
  });
}

struct Round {
  Cause cause = Cause::input;
  bool fails_only_allocations = false;
};

class Propagation {
 public:
  Propagation(const SourceProgram& program, std::span<const BlockReach> reach)
      : program_(program),
        reach_(reach),
        cells_(program.cells.size()),
        readers_(program.cells.size()),
        blocks_(program.blocks.size()),
        is_called_(program.symbols.size()),
        is_entered_(program.symbols.size()),
        harness_files_(harness_files(program)) {
    for (const SourceBlock& block : program.blocks) {
      for (const SourceCall& call : block.calls) is_called_[call.callee] = true;
    }
    for (const Symbol& symbol : program.symbols) {
      if (!symbol.is_address_taken) continue;
      if (symbol.name == "malloc") allocator_signatures_.insert({"*pi64", "*pi32"});
      if (symbol.name == "realloc") allocator_signatures_.insert({"*ppi64", "*ppi32"});
    }
  }

  // Each round must come after those that assume less.
  void run(Round round) {
    round_ = round.cause;
    fails_only_allocations_ = round.fails_only_allocations;
    if (round_ == Cause::input) start();
    for (Values& cell : cells_) cell.remedy.reset();
    for (BlockState& block : blocks_) block.remedy.reset();
    for (BlockId block = 0; block < blocks_.size(); block++) schedule(block);
    settle();
    if (round_ != Cause::harness) return;
    // Small functions first, so that an option is put down to its own setter.
    for (const FunctionId function : uncalled_functions()) {
      open_parameters(program_.functions[function].symbol, Remedy{function});
      enter(program_.functions[function].entry, Remedy{function});
      settle();
    }
  }

  [[nodiscard]] Values value_of(const Expression& expression, bool with_zero) {
    std::span<const Term> terms = expression;
    return evaluate(terms, with_zero);
  }

  [[nodiscard]] bool reads_what_varies(const Expression& expression) const {
    return std::ranges::any_of(expression, [&](const Term& term) {
      if (term.kind != Kind::cell) return term.kind == Kind::anything || term.kind == Kind::address;
      return cells_[term.number].varies() || cells_[term.number].has(Values::some_address);
    });
  }

  [[nodiscard]] bool reads_anything(const Expression& expression) const {
    return std::ranges::any_of(expression, [&](const Term& term) {
      return term.kind == Kind::anything ||
             (term.kind == Kind::cell && cells_[term.number].is_anything);
    });
  }

 private:
  struct BlockState {
    bool is_possible = false;
    bool is_waiting = false;
    bool is_reader = false;  // of the cells that it reads
    std::optional<Remedy> remedy;
  };

  void start() {
    for (const Assignment& first : program_.first_values)
      assign(first.cell, value_of(first.value, false));
    for (BlockId block = 0; block < blocks_.size(); block++) {
      if (reach_[block].has_run()) enter(block, {});
    }
    for (const SourceFunction& function : program_.functions) {
      const Symbol& symbol = program_.symbols[function.symbol];
      const bool is_root =
          symbol.is_entry_point() || symbol.runs_at_start || symbol.has_unseen_caller;
      if (is_root) enter(function.entry, {});
      const bool has_unseen_caller =
          is_root || symbol.is_address_taken ||
          (!is_called_[function.symbol] && reach_[function.entry].has_run());
      if (!has_unseen_caller) continue;
      for (const auto& [index, cell] : symbol.parameters) {
        // The number of arguments is the harness's to choose.
        if (symbol.name != "main" || index != 0) assign(cell, Values::anything());
      }
    }
  }

  [[nodiscard]] std::vector<FunctionId> uncalled_functions() const {
    std::vector<FunctionId> found;
    for (FunctionId id = 0; id < program_.functions.size(); id++) {
      const SourceFunction& function = program_.functions[id];
      const std::string& symbol = program_.symbols[function.symbol].name;
      if (symbol == "main" || (!blocks_[function.entry].is_possible && !symbol.starts_with('.')))
        found.push_back(id);
    }
    std::ranges::stable_sort(found, {}, [&](FunctionId id) {
      const bool is_last = id + 1 == program_.functions.size();
      const std::size_t end = is_last ? blocks_.size() : program_.functions[id + 1].entry;
      return std::pair(is_called_[program_.functions[id].symbol],
                       end - program_.functions[id].entry);
    });
    return found;
  }

  void open_parameters(SymbolId symbol, Remedy remedy) {
    const bool has_run = reach_[program_.functions[remedy.function].entry].has_run();
    for (const auto& [index, cell] : program_.symbols[symbol].parameters) {
      if (has_run) remedy.parameter = index;
      assign(cell, {.is_anything = true, .remedy = remedy});
    }
  }

  void schedule(BlockId block) {
    if (blocks_[block].is_possible && !std::exchange(blocks_[block].is_waiting, true))
      waiting_.push_back(block);
  }

  void enter(BlockId block, const std::optional<Remedy>& remedy) {
    if (std::exchange(blocks_[block].is_possible, true)) return;
    blocks_[block].remedy = remedy;
    schedule(block);
  }

  void settle() {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      present_ = waiting_.front();
      blocks_[present_].is_waiting = false;
      visit(program_.blocks[present_]);
      blocks_[present_].is_reader = true;
    }
    present_ = no_block;
  }

  void assign(CellId cell, Values values) {
    if (!values.remedy && present_ != no_block) values.remedy = blocks_[present_].remedy;
    // Too much writes to memory for any one roadblock to be blamed.
    if (round_ == Cause::input && program_.cells[cell] != CellKind::local) values.remedy.reset();
    values.is_allocation &= program_.cells[cell] == CellKind::local;
    if (!cells_[cell].add(values)) return;
    for (const BlockId reader : readers_[cell]) schedule(reader);
  }

  const Values& read(CellId cell) {
    if (present_ != no_block && !blocks_[present_].is_reader) readers_[cell].push_back(present_);
    return cells_[cell];
  }

  // Memory often starts as zeros that no assignment shows. That counts in arithmetic, and in code
  // that has not run. A branch that has run would have met those zeros by now.
  Values evaluate(std::span<const Term>& terms, bool with_zero) {
    const Term& term = terms.front();
    terms = terms.subspan(1);
    if (term.kind == Kind::number) return Values::only(term.number);
    if (term.kind == Kind::address) return Values::only(Values::some_address);
    if (term.kind == Kind::anything) return Values::anything();
    if (term.kind == Kind::cell) {
      Values values = read(term.number);
      if (values.is_allocation && round_ == Cause::input)
        values = {false, true, {Values::some_address}};
      if (with_zero && program_.cells[term.number] == CellKind::memory) values.add(Values::only(0));
      return values;
    }
    with_zero |= term.kind > Kind::either && term.kind < Kind::equal;
    const Values left = evaluate(terms, with_zero);
    return combine(term, left, evaluate(terms, with_zero), round_ == Cause::input);
  }

  // Whether the harness's own code fixes this value, and could choose another.
  [[nodiscard]] bool is_harness_choice(const Expression& value) const {
    return round_ == Cause::harness && value[0].kind == Kind::number &&
           reach_[present_].has_run() &&
           harness_files_.contains(program_.functions[program_.blocks[present_].function].file);
  }

  void visit(const SourceBlock& block) {
    const SourceFunction& function = program_.functions[block.function];
    const Symbol& symbol = program_.symbols[function.symbol];
    for (const Assignment& assignment : block.assignments) {
      const bool is_open = program_.cells[assignment.cell] == CellKind::memory &&
                           is_harness_choice(assignment.value);
      const Values values = is_open ? Values::anything() : value_of(assignment.value, false);
      assign(assignment.cell, values);
      if (assignment.cell == symbol.result && symbol.is_address_taken) {
        assign(program_.symbols[function.signature].result, values);
      }
    }
    for (const SourceCall& call : block.calls) visit(call);
    if (!block.branch) {
      for (const BlockId next : block.successors) enter(next, blocks_[present_].remedy);
      return;
    }
    const SourceBranch& branch = program_.branches[*block.branch];
    const Values strict = value_of(branch.value, false);
    const Values lenient = value_of(branch.value, true);
    for (const Way& way : branch.ways) {
      const Values& values =
          reach_[present_].has_run() && reach_[way.target].has_never_run ? strict : lenient;
      const std::optional<Remedy>& own = blocks_[present_].remedy;
      if (!allows(branch, way, values)) continue;
      const bool is_gate =
          round_ == Cause::input && reach_[present_].has_run() && reach_[way.target].has_never_run;
      enter(way.target, is_gate ? Remedy{.gate = way.target} : own ? own : values.remedy);
    }
  }

  void visit(const SourceCall& call) {
    const Symbol& callee = program_.symbols[call.callee];
    if (call.result && allocator_signatures_.contains(callee.name)) {
      assign(*call.result, result_from_outside({.name = "malloc"}));
    }
    if (callee.functions.empty()) {
      if (call.result && !allocator_signatures_.contains(callee.name))
        assign(*call.result, result_from_outside(callee));
      return;
    }
    for (std::uint32_t index = 0; index < call.arguments.size(); index++) {
      const auto parameter = callee.parameters.find(index);
      if (parameter == callee.parameters.end()) continue;
      assign(parameter->second,
             is_harness_choice(call.arguments[index])
                 ? Values{.is_anything = true, .remedy = Remedy{callee.functions[0], index}}
                 : value_of(call.arguments[index], false));
    }
    if (!is_entered_[call.callee]) {
      is_entered_[call.callee] = true;
      for (const FunctionId function : callee.functions)
        enter(program_.functions[function].entry, blocks_[present_].remedy);
    }
    if (call.result) assign(*call.result, read(callee.result));
  }

  [[nodiscard]] Values result_from_outside(const Symbol& callee) const {
    const std::optional<OutsideResult> known = outside_result(callee.name);
    if (!known || (known->is_setting && round_ == Cause::harness)) return Values::anything();
    Values values = Values::only(known->usual);
    values.is_allocation = known->usual == Values::some_address;
    if (round_ != Cause::input && (known->allocates || !fails_only_allocations_))
      values.add(Values::only(known->on_failure));
    return values;
  }

  const SourceProgram& program_;
  std::span<const BlockReach> reach_;
  Cause round_ = Cause::input;
  bool fails_only_allocations_ = false;
  std::vector<Values> cells_;
  std::vector<std::vector<BlockId>> readers_;
  std::vector<BlockState> blocks_;
  std::vector<bool> is_called_;  // by symbol, as is the next
  std::vector<bool> is_entered_;
  std::set<std::string> harness_files_;
  std::set<std::string> allocator_signatures_;  // of calls through pointers that may reach one
  std::deque<BlockId> waiting_;
  BlockId present_ = no_block;
};

}  // namespace

std::string_view name_of(Cause cause) {
  constexpr std::array<std::string_view, 3> names{"input", "environment", "harness"};
  return names.at(static_cast<std::size_t>(cause));
}

std::vector<WayCause> find_causes(const SourceProgram& program, std::span<const BlockReach> reach,
                                  std::span<const ClosedWay> ways) {
  std::vector<WayCause> causes(ways.size());
  Propagation propagation(program, reach);
  for (const Round round : {Round{Cause::input}, Round{Cause::environment, true},
                            Round{Cause::environment}, Round{Cause::harness}}) {
    propagation.run(round);
    for (std::size_t index = 0; index < ways.size(); index++) {
      WayCause& found = causes[index];
      const SourceBranch& branch = program.branches[*program.blocks[ways[index].block].branch];
      if (round.cause == Cause::input) {
        found.operands_vary = propagation.reads_what_varies(branch.value);
        found.is_vague = propagation.reads_anything(branch.value);
      }
      if (found.cause) continue;
      const Values values = propagation.value_of(branch.value, false);
      if (allows(branch, *ways[index].way, values)) {
        found.cause = round.cause;
        found.needs_allocation = round.fails_only_allocations;
        found.remedy = values.remedy;
      }
    }
  }
  return causes;
}

}  // namespace ijon
