#include "program/branches/program.h"

#include <algorithm>
#include <array>
#include <boost/core/demangle.hpp>
#include <unordered_map>

#include "program/tables/table_lines.h"
#include "support/elf_section.h"
#include "support/text.h"

namespace ijon {
namespace {

using Kind = Term::Kind;

// Far more than the pass writes. It bounds the depth at which an expression is evaluated.
constexpr std::size_t most_terms = 256;

std::uint32_t number_in(std::string_view text) {
  return parse_number<std::uint32_t>(text).value_or(0);
}

Term operation_named(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, Kind>, 16> operations{{
      {"either", Kind::either},
      {"add", Kind::add},
      {"sub", Kind::subtract},
      {"mul", Kind::multiply},
      {"and", Kind::bit_and},
      {"or", Kind::bit_or},
      {"xor", Kind::bit_xor},
      {"shl", Kind::shift_left},
      {"lshr", Kind::shift_right},
      {"ashr", Kind::shift_right},
      {"eq", Kind::equal},
      {"ne", Kind::unequal},
      {"lt", Kind::less},
      {"le", Kind::less_or_equal},
      {"gt", Kind::greater},
      {"ge", Kind::greater_or_equal},
  }};
  const bool has_sign = name.size() == 3 && (name[1] == 'l' || name[1] == 'g');
  for (const auto& [known, kind] : operations) {
    if (known == name.substr(has_sign ? 1 : 0)) return {kind, has_sign && name[0] == 'u'};
  }
  return {Kind::other_arithmetic};
}

Ending ending_named(std::string_view name) {
  constexpr std::array<std::string_view, 6> names{"aside", "next",   "choice",
                                                  "any",   "return", "stop"};
  return static_cast<Ending>((std::ranges::find(names, name) - names.begin()) % std::ssize(names));
}

class Parser {
 public:
  void read(const TableLine& fields) {
    switch (fields.letter()) {
      case 'U': end_unit(); break;
      case 'F': add_file(std::filesystem::path(fields[0]).lexically_normal()); break;
      case 'D': add_function(fields); break;
      case '&': program_.symbols[symbol(fields[0])].is_address_taken = true; break;
      case 'R': program_.symbols[symbol(fields[0])].runs_at_start = true; break;
      case 'X': program_.symbols[symbol(fields[0])].has_unseen_caller = true; break;
      case 'E': aliases_.emplace(symbol(fields[0]), symbol(fields[1])); break;
      case 'G': program_.first_values.push_back({cell(fields[0]), expression(fields[1])}); break;
      case 'B': add_block(fields); break;
      case 'O': start_compiled(fields); break;
      case 'K': add_compiled_block(fields); break;
      case 'N':
        std::ranges::copy(marks(fields[0]), std::back_inserter(program_.uncounted_marks));
        break;
      default: read_about_block(fields);
    }
  }

  SourceProgram finish() {
    end_unit();
    for (const auto& [alias, symbol] : aliases_) {
      program_.symbols[symbol].has_unseen_caller |= program_.symbols[alias].has_unseen_caller;
    }
    for (SourceBlock& block : program_.blocks) {
      for (SourceCall& call : block.calls) {
        const auto alias = aliases_.find(call.callee);
        if (alias != aliases_.end() && program_.symbols[call.callee].functions.empty())
          call.callee = alias->second;
      }
    }
    for (FunctionId id = 0; id < program_.functions.size(); id++) {
      const SourceFunction& function = program_.functions[id];
      if (program_.symbols[function.symbol].is_address_taken) {
        program_.symbols[function.signature].functions.push_back(id);
      }
    }
    for (auto& [key, blocks] : program_.compiled) {
      for (CompiledBlock& block : blocks) {
        std::erase_if(block.successors, [size = blocks.size()](auto next) { return next >= size; });
      }
    }
    return std::move(program_);
  }

 private:
  void read_about_block(const TableLine& fields) {
    const char letter = fields.letter();
    if (program_.blocks.size() == first_block_) return;
    SourceBlock& block = program_.blocks.back();
    if (letter == '=') block.assignments.push_back({cell(fields[0]), expression(fields[1])});
    if (letter == 'L') add_lines(fields[0], block);
    if (letter == 'S') block.array_lengths.push_back(fields.number(0));
    if (letter == 'C') {
      SourceCall& call = block.calls.emplace_back();
      if (!fields[0].empty()) call.result = cell(fields[0]);
      call.callee = symbol(fields[1]);
      for (std::size_t index = 2; index < fields.fields().size(); index++)
        call.arguments.push_back(expression(fields[index]));
    }
    if (letter == 'T') {
      block.branch = program_.branches.size();
      program_.branches.push_back({file(fields[0]), fields.number(1), fields.number(2),
                                   expression(fields[3]), parse_number<std::int64_t>(fields[4]),
                                   std::string(fields[5])});
    }
    if (block.branch) read_about_branch(fields, program_.branches[*block.branch]);
  }

  void read_about_branch(const TableLine& fields, SourceBranch& branch) const {
    const char letter = fields.letter();
    if (letter == 'W') {
      branch.ways.push_back({block(fields[0]), parse_number<std::int64_t>(fields[1]),
                             std::string(fields[2]), std::string(fields[3]), fields[4] == "1"});
    } else if (letter == 'I') {
      branch.insertion = {fields.number(0),      fields.number(1), fields.number(2),
                          fields.number(3),      fields[4] == "1", fields.number(5),
                          std::string(fields[6])};
    } else if (letter == 'A' && fields.fields().size() > 1) {
      branch.arguments[std::string(fields[0])].assign(fields.fields().begin() + 1,
                                                      fields.fields().end());
    }
  }

  void add_file(const std::string& path) {
    const auto [known, is_new] = file_numbers_.try_emplace(path, program_.files.size());
    if (is_new) program_.files.push_back(path);
    files_.push_back(known->second);
  }

  void add_lines(std::string_view list, SourceBlock& block) const {
    std::uint32_t calls = 0;
    for (const std::string_view word : parts_of(list)) {
      const std::vector<std::string_view> parts = parts_of(word, ':');
      if (parts.size() == 2 && number_in(parts[0]) < files_.size()) {
        block.lines.push_back({files_[number_in(parts[0])], number_in(parts[1]), calls});
      } else if (calls < block.calls.size()) {
        block.calls[calls++].may_throw = word == "t";
      }
    }
  }

  void add_function(const TableLine& fields) {
    locals_.clear();
    next_function_ = {symbol(fields[0]), symbol("*" + std::string(fields[2])),
                      std::string(fields[1]), file(fields[3])};
    for (const std::string_view name : parts_of(fields[4]))
      next_function_->parameters.emplace_back(name);
    next_function_->line = fields.number(5);
    next_function_->is_public = fields[6] == "1";
  }

  void add_block(const TableLine& fields) {
    if (next_function_) {
      next_function_->entry = program_.blocks.size();
      program_.symbols[next_function_->symbol].functions.push_back(program_.functions.size());
      program_.functions.push_back(*std::exchange(next_function_, std::nullopt));
    }
    if (program_.functions.empty()) return;
    SourceBlock& added = program_.blocks.emplace_back();
    added.function = program_.functions.size() - 1;
    for (const std::string_view next : parts_of(fields[0])) added.successors.push_back(block(next));
    added.ending = ending_named(fields[1]);
    added.has_start_mark = fields[2] == "1";
    added.droppable_way = block(fields[3]);
    program_.functions.back().end = program_.blocks.size();
  }

  void start_compiled(const TableLine& fields) {
    compiled_ = &program_.compiled[parse_number<std::uint64_t>(fields[0]).value_or(0)];
    compiled_->clear();
  }

  void add_compiled_block(const TableLine& fields) {
    if (compiled_ == nullptr) return;
    CompiledBlock& added = compiled_->emplace_back();
    added.counter = parse_number<std::uint32_t>(fields[0]);
    for (const std::string_view next : parts_of(fields[1]))
      added.successors.push_back(number_in(next));
    added.marks = marks(fields[2]);
    added.has_call = fields[2].find('c') != std::string_view::npos;
  }

  [[nodiscard]] std::vector<Mark> marks(std::string_view list) const {
    std::vector<Mark> found;
    bool is_after_call = false;
    for (const std::string_view word : parts_of(list)) {
      is_after_call |= word == "c";
      std::vector<std::string_view> parts = parts_of(word, '>');
      parts.resize(2);
      if (block(parts[0]) < program_.blocks.size())
        found.push_back({block(parts[0]), block(parts[1]), is_after_call});
    }
    return found;
  }

  void end_unit() {
    const std::size_t end = program_.blocks.size();
    for (SourceBlock& each : std::span(program_.blocks).subspan(first_block_)) {
      std::erase_if(each.successors, [&](BlockId next) {
        return next >= end || program_.blocks[next].function != each.function;
      });
      if (!each.branch) continue;
      std::erase_if(program_.branches[*each.branch].ways,
                    [end](const Way& way) { return way.target >= end; });
    }
    first_block_ = end;
    files_.clear();
    unit_++;
  }

  [[nodiscard]] BlockId block(std::string_view number) const {
    const std::optional<std::uint32_t> index = parse_number<std::uint32_t>(number);
    return index && *index < no_block - first_block_ ? first_block_ + *index : no_block;
  }

  [[nodiscard]] std::string file(std::string_view number) const {
    return number_in(number) < files_.size() ? program_.files[files_[number_in(number)]] : "";
  }

  // A name with a leading dot is that of one object file.
  [[nodiscard]] std::string in_full(std::string_view name) const {
    return (name.starts_with('.') ? std::to_string(unit_) : "") + std::string(name);
  }

  CellId add_cell(CellKind kind) {
    program_.cells.push_back(kind);
    return program_.cells.size() - 1;
  }

  SymbolId symbol(std::string_view name) {
    const auto [known, is_new] = symbols_.try_emplace(in_full(name), program_.symbols.size());
    if (is_new) {
      program_.symbols.push_back({.name = std::string(name),
                                  .is_signature = name.starts_with('*'),
                                  .result = add_cell(CellKind::local)});
    }
    return known->second;
  }

  CellId cell(std::string_view name) {
    const auto find = [&](auto& cells, auto key, CellKind kind) {
      const auto [known, is_new] = cells.try_emplace(std::move(key));
      if (is_new) known->second = add_cell(kind);
      return known->second;
    };
    if (name.starts_with('m') || name.starts_with('g')) {
      return find(memory_, name[0] + in_full(name.substr(1)), CellKind::memory);
    }
    if (name.empty() || program_.functions.empty()) return add_cell(CellKind::local);
    Symbol& owner = program_.symbols[program_.functions.back().symbol];
    if (name[0] == 'r') return owner.result;
    return name[0] == 'p' ? find(owner.parameters, number_in(name.substr(1)), CellKind::parameter)
                          : find(locals_, number_in(name.substr(1)), CellKind::local);
  }

  Term term(std::string_view word) {
    if (word.empty() || word == "?") return {};
    if (word == "+") return {Kind::address};
    if (word[0] == '#')
      return {Kind::number, false, parse_number<std::int64_t>(word.substr(1)).value_or(0)};
    const bool is_cell = word == "r" || word[0] == 'g' ||
                         word.find_first_of("+0123456789") != std::string_view::npos;
    return is_cell ? Term{Kind::cell, false, cell(word)} : operation_named(word);
  }

  Expression expression(std::string_view text) {
    Expression terms;
    std::size_t wanted = 1;
    for (const std::string_view word : parts_of(text)) {
      if (wanted == 0 || terms.size() == most_terms) return {Term{}};
      terms.push_back(term(word));
      wanted = terms.back().kind > Kind::cell ? wanted + 1 : wanted - 1;
    }
    return wanted == 0 ? terms : Expression{Term{}};
  }

  SourceProgram program_;
  unsigned unit_ = 0;
  BlockId first_block_ = 0;           // of the unit
  std::vector<std::uint32_t> files_;  // of the unit, in the program's list
  std::unordered_map<std::string, std::uint32_t> file_numbers_;
  std::optional<SourceFunction> next_function_;  // until its first block comes
  std::vector<CompiledBlock>* compiled_ = nullptr;
  std::unordered_map<std::string, SymbolId> symbols_;
  std::unordered_map<SymbolId, SymbolId> aliases_;
  std::unordered_map<std::string, CellId> memory_;
  std::unordered_map<std::uint32_t, CellId> locals_;
};

}  // namespace

std::string SourceProgram::full_name(FunctionId id) const {
  const std::string& symbol = symbols[functions[id].symbol].name;
  const std::string plain = symbol.substr(symbol.starts_with('.') ? 1 : 0);
  return plain.starts_with("_Z") ? boost::core::demangle(plain.c_str()) : functions[id].name;
}

std::vector<Block> with_dominators(std::span<const CompiledBlock> blocks) {
  std::vector<Block> graph;
  for (const CompiledBlock& block : blocks) {
    graph.push_back({.entry = 0, .successors = block.successors});
    std::erase(graph.back().successors, 0);
  }
  find_dominators(graph);
  return graph;
}

std::set<std::string> harness_files(const SourceProgram& program) {
  std::set<std::string> files;
  for (const SourceFunction& function : program.functions) {
    if (program.symbols[function.symbol].is_entry_point()) files.insert(function.file);
  }
  return files;
}

SourceProgram parse_program(std::string_view tables) {
  Parser parser;
  while (!tables.empty()) parser.read(TableLine(tables));
  return parser.finish();
}

SourceProgram read_program(std::span<const Module> modules) {
  std::string tables;
  std::vector<std::string> paths;
  for (const Module& module : modules) {
    if (std::ranges::count(paths, module.path) > 0) continue;
    paths.push_back(module.path);
    tables += read_section(module.path, ".ijon_branches");
  }
  return parse_program(tables);
}

}  // namespace ijon
