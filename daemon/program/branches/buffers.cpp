#include "program/branches/buffers.h"

#include <algorithm>
#include <set>

#include "program/branches/tuning.h"

namespace ijon {
namespace {

using Kind = Term::Kind;

// The numbers that some code spells out, and the lengths of the buffers that it makes.
struct Numbers {
  void add(const SourceProgram& program, const SourceBlock& block) {
    for (const std::uint64_t length : block.array_lengths) lengths.emplace(length, block.function);
    for (const Assignment& assignment : block.assignments) {
      if (assignment.value[0].kind != Kind::number) continue;
      handed_on.insert(assignment.value[0].number);
      last_values[assignment.cell] = assignment.value[0].number;
    }
    for (const SourceCall& call : block.calls) {
      const std::string& name = program.symbols[call.callee].name;
      const bool allocates = name == "malloc" || name == "calloc" || name.starts_with("_Zna");
      for (const Expression& argument : call.arguments) {
        const Term& term = argument[0];
        if (term.kind == Kind::number && allocates) lengths.emplace(term.number, block.function);
        if (term.kind == Kind::number && !allocates) handed_on.insert(term.number);
        if (term.kind == Kind::cell && allocates && last_values.contains(term.number)) {
          lengths.emplace(last_values.at(term.number), block.function);
        }
      }
    }
  }

  std::multimap<std::uint64_t, FunctionId> lengths;
  std::set<std::uint64_t> handed_on;
  std::map<CellId, std::uint64_t> last_values;
};

}  // namespace

HarnessBuffers::HarnessBuffers(const SourceProgram& program, std::span<const BlockReach> reach)
    : program_(program) {
  const std::set<std::string> files = harness_files(program);
  Numbers numbers;
  for (const SourceBlock& block : program.blocks) {
    const SourceFunction& function = program.functions[block.function];
    if (files.contains(function.file) && !reach[function.entry].has_never_run) {
      numbers.add(program, block);
    }
  }
  for (const auto& [length, owner] : numbers.lengths) {
    // A string's buffer keeps one place for its end.
    for (const std::uint64_t usable : {length, length - 1}) {
      if (length >= tuning::least_buffer_length && numbers.handed_on.contains(usable)) {
        owners_.emplace(usable, owner);
      }
    }
  }
}

bool HarnessBuffers::has(std::uint64_t length, const SourceBranch& branch) const {
  const auto [first, end] = owners_.equal_range(length);
  return std::any_of(first, end, [&](const auto& each) {
    const SourceFunction& owner = program_.functions[each.second];
    return owner.file != branch.file || program_.symbols[owner.symbol].is_entry_point();
  });
}

}  // namespace ijon
