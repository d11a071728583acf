#include "program/branches/uncalled.h"

#include <algorithm>
#include <queue>

#include "program/branches/tuning.h"

namespace ijon {
namespace {

using Kind = Term::Kind;

std::size_t lines_in(const SourceProgram& program, std::span<const FunctionId> functions) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> lines;
  for (const FunctionId id : functions) {
    for (const SourceBlock& block : program.blocks_of(id)) {
      for (const SourceLine& line : block.lines) lines.emplace(line.file, line.line);
    }
  }
  return lines.size();
}

std::vector<bool> called_symbols(const SourceProgram& program) {
  std::vector<bool> is_called(program.symbols.size());
  for (const SourceBlock& block : program.blocks) {
    for (const SourceCall& call : block.calls) {
      if (call.callee != program.functions[block.function].symbol) is_called[call.callee] = true;
    }
  }
  return is_called;
}

// A public function that other code calls is that code's to hide.
std::vector<FunctionId> without_callers(const SourceProgram& program) {
  const std::vector<bool> is_called = called_symbols(program);
  std::vector<FunctionId> found;
  for (SymbolId id = 0; id < program.symbols.size(); id++) {
    const Symbol& symbol = program.symbols[id];
    if (is_called[id] || symbol.is_signature || symbol.is_address_taken || symbol.functions.empty())
      continue;
    if (program.functions[symbol.functions[0]].is_public) found.push_back(symbol.functions[0]);
  }
  return found;
}

bool only_clears(const Assignment& assignment) {
  return assignment.value[0].kind == Kind::number && assignment.value[0].number == 0;
}

// The functions that `roots` lead to by calls, through pointers too, except those that are
// `closed`.
std::vector<FunctionId> functions_behind(const SourceProgram& program,
                                         std::vector<FunctionId> roots, std::vector<bool> closed) {
  std::vector<FunctionId>& found = roots;
  std::erase_if(found, [&](FunctionId id) { return closed[id]; });
  for (const FunctionId id : found) closed[id] = true;
  std::vector<bool> is_followed(program.symbols.size());
  for (std::size_t next = 0; next < found.size(); next++) {
    for (const SourceBlock& block : program.blocks_of(found[next])) {
      for (const SourceCall& call : block.calls) {
        if (is_followed[call.callee]) continue;
        is_followed[call.callee] = true;
        for (const FunctionId callee : program.symbols[call.callee].functions) {
          if (!closed[callee]) found.push_back(callee);
          closed[callee] = true;
        }
      }
    }
  }
  return roots;
}

}  // namespace

std::vector<bool> callable_functions(const SourceProgram& program,
                                     std::span<const BlockReach> reach) {
  const std::vector<bool> is_called = called_symbols(program);
  const bool has_entry_point = !harness_files(program).empty();
  std::vector<FunctionId> roots;
  for (FunctionId id = 0; id < program.functions.size(); id++) {
    const SourceFunction& function = program.functions[id];
    const Symbol& symbol = program.symbols[function.symbol];
    // No code of the program could use such a pointer, so it is for a library.
    const bool is_callback = symbol.is_address_taken && !is_called[function.signature];
    if (!has_entry_point || symbol.is_entry_point() || symbol.runs_at_start ||
        symbol.has_unseen_caller || is_callback ||
        (!reach.empty() && !reach[function.entry].has_never_run)) {
      roots.push_back(id);
    }
  }
  std::vector<bool> is_callable(program.functions.size());
  for (const FunctionId id : functions_behind(program, roots, is_callable)) is_callable[id] = true;
  return is_callable;
}

UncalledCode::UncalledCode(const SourceProgram& program, std::span<const BlockReach> reach)
    : program_(program) {
  std::vector<bool> closed = callable_functions(program, reach);
  std::priority_queue<std::pair<std::size_t, FunctionId>> waiting;
  for (const FunctionId root : without_callers(program)) {
    const std::vector<FunctionId> behind = functions_behind(program, {root}, closed);
    const std::pair entry{lines_in(program, behind), root};
    waiting.push(entry);
    for (const FunctionId id : behind) {
      for (const SourceBlock& block : program.blocks_of(id)) {
        for (const Assignment& assignment : block.assignments) {
          if (program.cells[assignment.cell] != CellKind::memory || only_clears(assignment))
            continue;
          auto& known = writers_.try_emplace(assignment.cell, entry).first->second;
          known = std::min(known, entry);
        }
      }
    }
  }
  // What one hides only shrinks as others are listed, so it is counted again only when it leads.
  while (!waiting.empty() && waiting.top().first > 0) {
    const auto [earlier, root] = waiting.top();
    waiting.pop();
    const std::vector<FunctionId> behind = functions_behind(program, {root}, closed);
    if (const std::size_t lines = lines_in(program, behind); lines < earlier) {
      waiting.emplace(lines, root);
      continue;
    }
    functions_.push_back({root, earlier});
    for (const FunctionId id : behind) closed[id] = true;
  }
}

std::optional<FunctionId> UncalledCode::writer_for(BlockId block) const {
  std::set<CellId> cells;
  const auto add = [&](const Expression& expression) {
    for (const Term& term : expression) {
      if (term.kind == Kind::cell) cells.insert(term.number);
    }
  };
  add(program_.branches[*program_.blocks[block].branch].value);
  for (int step = 0; step < tuning::most_copies_followed; step++) {
    for (const SourceBlock& each : program_.blocks_of(program_.blocks[block].function)) {
      for (const Assignment& assignment : each.assignments) {
        if (program_.cells[assignment.cell] == CellKind::local && cells.contains(assignment.cell))
          add(assignment.value);
      }
    }
  }
  std::set<std::pair<std::size_t, FunctionId>> found;
  for (const CellId cell : cells) {
    if (const auto writer = writers_.find(cell); writer != writers_.end())
      found.insert(writer->second);
  }
  return found.empty() ? std::nullopt : std::optional(found.begin()->second);
}

}  // namespace ijon
