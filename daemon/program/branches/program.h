// A program as its source has it, from the tables of the compiler pass. The format, and the words
// used here, are those of instrument/pass/branches/lines.h.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "program/graph/graph.h"

namespace ijon {

using CellId = std::uint32_t;
using SymbolId = std::uint32_t;
using FunctionId = std::uint32_t;

struct Term {
  // An operation is followed by its two operands.
  enum class Kind : std::uint8_t {
    number,
    anything,
    address,
    cell,
    either,
    add,
    subtract,
    multiply,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
    other_arithmetic,
    equal,
    unequal,
    less,
    less_or_equal,
    greater,
    greater_or_equal,
  };

  Kind kind = Kind::anything;
  bool is_unsigned = false;
  std::int64_t number = 0;  // or the cell
};

// In prefix order.
using Expression = std::vector<Term>;

enum class CellKind : std::uint8_t { local, parameter, memory };

struct Assignment {
  CellId cell = 0;
  Expression value;
};

struct SourceCall {
  std::optional<CellId> result;
  SymbolId callee = 0;
  std::vector<Expression> arguments;
  bool may_throw = false;
};

struct SourceLine {
  std::uint32_t file = 0;  // in SourceProgram::files
  std::uint32_t line = 0;
  std::uint32_t earlier_calls = 0;  // of its block
};

// What a block does once its calls have returned.
enum class Ending : std::uint8_t { aside, next, choice, any, returns, stop };

struct Way {
  BlockId target = no_block;
  std::optional<std::int64_t> value;  // that takes it; none for a switch's default
  std::string relation;               // that holds on it, as "<=", or "case"
  std::string text;                   // as "depth > MOST_DEPTH" or "case TOKEN_END"
  bool is_assertion = false;          // it is the failure of one
};

// A place before a statement. Columns count bytes from 1.
struct Insertion {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t end_line = 0;  // these two are just past the statement
  std::uint32_t end_column = 0;
  bool needs_braces = false;
  std::uint32_t include_line = 0;  // 0 if the file has ijon.h already
  std::string guard;               // must hold for the branch's operands to be read; may be empty
};

struct SourceBranch {
  [[nodiscard]] bool is_switch() const { return !ways.empty() && ways[0].relation == "case"; }

  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  Expression value;
  std::optional<std::int64_t> constant;  // on the right of its comparison
  std::string callee;                    // whose result is on the left
  std::vector<Way> ways;
  std::optional<Insertion> insertion;
  std::map<std::string, std::vector<std::string>> arguments;  // for an annotation, by form
};

struct SourceBlock {
  FunctionId function = 0;
  std::vector<BlockId> successors;
  std::vector<Assignment> assignments;
  std::vector<SourceCall> calls;
  std::optional<std::uint32_t> branch;
  std::vector<std::uint64_t> array_lengths;  // of those that it hands on
  std::vector<SourceLine> lines;             // in the order in which they run
  Ending ending = Ending::aside;
  bool has_start_mark = false;
  BlockId droppable_way = no_block;
};

struct SourceFunction {
  SymbolId symbol = 0;
  SymbolId signature = 0;
  std::string name;
  std::string file;
  std::vector<std::string> parameters;
  BlockId entry = no_block;
  BlockId end = no_block;  // just past its blocks
  std::uint32_t line = 0;  // 0 if the compiler wrote it
  bool is_public = false;
};

// What a call names: a function, or a signature, which stands for each function of that signature
// whose address is taken.
struct Symbol {
  [[nodiscard]] bool is_entry_point() const {
    return name == "main" || name.starts_with("LLVMFuzzer");
  }

  std::string name;
  std::vector<FunctionId> functions;  // several for an inline function; none for a library's
  bool is_signature = false;
  bool is_address_taken = false;
  bool runs_at_start = false;
  bool has_unseen_caller = false;  // in the C++ library
  CellId result = 0;
  std::map<std::uint32_t, CellId> parameters;
};

// Shows that a block of the source starts, or that it goes one way.
struct Mark {
  BlockId block = no_block;
  BlockId way = no_block;      // one of its successors
  bool is_after_call = false;  // in the compiled block, and that call may not return
};

// A block after optimisation.
struct CompiledBlock {
  std::optional<std::uint32_t> counter;  // among those of its function
  std::vector<std::uint32_t> successors;
  std::vector<Mark> marks;  // in order
  bool has_call = false;    // that may not return
};

// Every index in it is valid, and each function has an entry.
struct SourceProgram {
  [[nodiscard]] std::span<const SourceBlock> blocks_of(FunctionId id) const {
    return std::span(blocks).subspan(functions[id].entry, functions[id].end - functions[id].entry);
  }
  // With its scope and its parameters' types, where the language has those in its symbols.
  [[nodiscard]] std::string full_name(FunctionId id) const;
  std::vector<SourceFunction> functions;
  std::vector<SourceBlock> blocks;
  std::vector<SourceBranch> branches;
  std::vector<Symbol> symbols;
  std::vector<CellKind> cells;
  std::vector<Assignment> first_values;
  std::map<std::uint64_t, std::vector<CompiledBlock>> compiled;  // by the function's key
  std::vector<Mark> uncounted_marks;  // in functions that have no counters
  std::vector<std::string> files;
};

// The blocks of a compiled function, as a graph.
[[nodiscard]] std::vector<Block> with_dominators(std::span<const CompiledBlock> blocks);

// Those with an entry point.
[[nodiscard]] std::set<std::string> harness_files(const SourceProgram& program);

// The text may hold anything: what makes no sense is passed over.
[[nodiscard]] SourceProgram parse_program(std::string_view tables);

// It has no functions if no module has a table.
[[nodiscard]] SourceProgram read_program(std::span<const Module> modules);

}  // namespace ijon
