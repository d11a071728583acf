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
};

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
};

struct SourceFunction {
  SymbolId symbol = 0;
  SymbolId signature = 0;
  std::string name;
  std::string file;
  std::vector<std::string> parameters;
  BlockId entry = no_block;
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
  CellId result = 0;
  std::map<std::uint32_t, CellId> parameters;
};

// A block after optimisation.
struct CompiledBlock {
  struct Mark {
    BlockId block = no_block;  // of the source
    bool has_effect = false;
    bool is_branch = false;
  };

  std::optional<std::uint32_t> counter;  // among those of its function
  std::vector<std::uint32_t> successors;
  std::vector<Mark> marks;
};

// Every index in it is valid, and each function has an entry.
struct SourceProgram {
  std::vector<SourceFunction> functions;
  std::vector<SourceBlock> blocks;
  std::vector<SourceBranch> branches;
  std::vector<Symbol> symbols;
  std::vector<CellKind> cells;
  std::vector<Assignment> first_values;
  std::map<std::uint64_t, std::vector<CompiledBlock>> compiled;  // by the function's key
};

// Those with an entry point.
[[nodiscard]] std::set<std::string> harness_files(const SourceProgram& program);

// The text may hold anything: what makes no sense is passed over.
[[nodiscard]] SourceProgram parse_program(std::string_view tables);

// It has no functions if no module has a table.
[[nodiscard]] SourceProgram read_program(std::span<const Module> modules);

}  // namespace ijon
