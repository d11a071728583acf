#include "program/branches/quantities.h"

#include <algorithm>
#include <map>

namespace ijon {
namespace {

using Kind = Term::Kind;

bool is_step(const Term& term) { return term.kind == Kind::add || term.kind == Kind::subtract; }

// The cells that are quantities of themselves, and those that each cell is copied to.
class Origins {
 public:
  explicit Origins(const SourceProgram& program) {
    for (const Symbol& symbol : program.symbols) {
      if (symbol.name == "LLVMFuzzerTestOneInput" && symbol.parameters.contains(1)) {
        cells.push_back(symbol.parameters.at(1));
      }
      if (symbol.name == "strlen" || symbol.name == "strnlen") cells.push_back(symbol.result);
    }
    for (const SourceBlock& block : program.blocks) {
      for (const Assignment& assignment : block.assignments) add(assignment.cell, assignment.value);
      for (const SourceCall& call : block.calls) add(call, program.symbols[call.callee]);
    }
  }

  std::vector<CellId> cells;
  std::multimap<CellId, CellId> copies;

 private:
  void add(const SourceCall& call, const Symbol& callee) {
    if (call.result) copies.emplace(callee.result, *call.result);
    for (const auto& [index, cell] : callee.parameters) {
      if (index < call.arguments.size()) add(cell, call.arguments[index]);
    }
  }

  // A sum alone shows nothing, since a token is often the first of its kind plus an index.
  void add(CellId cell, const Expression& value) {
    if (value[0].kind != Kind::cell && !is_step(value[0])) return;
    for (const Term& term : value) {
      if (term.kind != Kind::cell) continue;
      if (term.number == cell && is_step(value[0])) cells.push_back(cell);
      copies.emplace(term.number, cell);
    }
  }
};

}  // namespace

Quantities::Quantities(const SourceProgram& program) : is_quantity_(program.cells.size()) {
  Origins origins(program);
  while (!origins.cells.empty()) {
    const CellId cell = origins.cells.back();
    origins.cells.pop_back();
    if (is_quantity_[cell]) continue;
    is_quantity_[cell] = true;
    const auto [first, end] = origins.copies.equal_range(cell);
    for (auto copy = first; copy != end; ++copy) origins.cells.push_back(copy->second);
  }
}

bool Quantities::includes(const Expression& expression) const {
  if (std::ranges::count(expression, Kind::bit_and, &Term::kind) > 0) return false;
  return std::ranges::any_of(expression, [&](const Term& term) {
    return is_step(term) || (term.kind == Kind::cell && is_quantity_[term.number]);
  });
}

}  // namespace ijon
