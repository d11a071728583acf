#include "program/expression.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <functional>
#include <optional>

#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

// This also bounds how deep the parser recurses.
constexpr std::size_t longest_text = 500;
constexpr std::uint64_t longest_history = 8;
// The most that the formula of a variable needs.
constexpr std::size_t depth_of_a_formula = 4;

// Steps that leave one word on the stack.
struct Value {
  std::vector<ijon_step> steps;
  ijon_type type = IJON_TYPE_SIGNED;
  std::size_t depth = 1;  // of the stack that they need

  void then(ijon_operation operation, ijon_step step = {}) {
    step.operation = static_cast<std::uint8_t>(operation);
    steps.push_back(step);
  }
  // `below` words lie under the other's on the stack.
  void append(const Value& other, std::size_t below) {
    steps.insert(steps.end(), other.steps.begin(), other.steps.end());
    depth = std::max(depth, below + other.depth);
  }
};

Value constant(std::uint64_t word, ijon_type type = IJON_TYPE_SIGNED) {
  return {{{.operation = IJON_PUSH_NUMBER, .number = word}}, type};
}

Value converted(Value value, ijon_type type) {
  if ((value.type == IJON_TYPE_REAL) != (type == IJON_TYPE_REAL)) {
    value.then(type == IJON_TYPE_REAL ? IJON_TO_REAL : IJON_TO_INTEGER,
               {.type = static_cast<std::uint8_t>(value.type)});
  }
  value.type = type;
  return value;
}

Value combined(ijon_operation operation, const Value& left, const Value& right) {
  const bool is_shift = operation == IJON_SHIFT_LEFT || operation == IJON_SHIFT_RIGHT;
  const ijon_type common = std::max(left.type, right.type);
  if (common == IJON_TYPE_REAL && operation > IJON_EQUAL) {
    throw UsageError{"a floating-point number allows only + - * / and comparisons; cast it first"};
  }
  const ijon_type type = is_shift ? left.type : common;
  Value result = converted(left, type);
  result.append(converted(right, type), 1);
  result.then(operation, {.type = static_cast<std::uint8_t>(type)});
  if (operation == IJON_LESS || operation == IJON_EQUAL) result.type = IJON_TYPE_SIGNED;
  return result;
}

Value negated(const Value& value) { return combined(IJON_EQUAL, value, constant(0)); }

struct Operator {
  std::string_view text;
  int precedence;
  ijon_operation operation;
  bool swaps = false;
  bool negates = false;
  bool is_logical = false;  // it takes its operands negated, as De Morgan's laws have it
};

// Each comes before those that are a prefix of it.
constexpr std::array<Operator, 18> operators = {{
    {"||", 1, IJON_AND, false, true, true},
    {"&&", 2, IJON_OR, false, true, true},
    {"|", 3, IJON_OR},
    {"^", 4, IJON_XOR},
    {"&", 5, IJON_AND},
    {"==", 6, IJON_EQUAL},
    {"!=", 6, IJON_EQUAL, false, true},
    {"<<", 8, IJON_SHIFT_LEFT},
    {">>", 8, IJON_SHIFT_RIGHT},
    {"<=", 7, IJON_LESS, true, true},
    {">=", 7, IJON_LESS, false, true},
    {"<", 7, IJON_LESS},
    {">", 7, IJON_LESS, true},
    {"+", 9, IJON_ADD},
    {"-", 9, IJON_SUBTRACT},
    {"*", 10, IJON_MULTIPLY},
    {"/", 10, IJON_DIVIDE},
    {"%", 10, IJON_REMAINDER},
}};

struct Cast {
  ijon_type type = IJON_TYPE_SIGNED;
  std::uint8_t bits = 32;  // 1 for bool
};

// Takes in one more word of a type's name, as `unsigned` or `long`. Returns false if it is none.
bool add_to_type(Cast& cast, std::string_view word) {
  constexpr std::array<std::pair<std::string_view, std::uint8_t>, 13> widths{{{"bool", 1},
                                                                              {"char", 8},
                                                                              {"int8_t", 8},
                                                                              {"short", 16},
                                                                              {"int16_t", 16},
                                                                              {"int32_t", 32},
                                                                              {"long", 64},
                                                                              {"int64_t", 64},
                                                                              {"size_t", 64},
                                                                              {"ssize_t", 64},
                                                                              {"ptrdiff_t", 64},
                                                                              {"float", 64},
                                                                              {"double", 64}}};
  if (word.starts_with("std::")) word.remove_prefix(std::string_view("std::").size());
  const bool has_prefix = word.starts_with("uint");
  const auto* const width = std::ranges::find_if(
      widths, [&](const auto& each) { return each.first == word.substr(has_prefix ? 1 : 0); });
  if (width == widths.end() && word != "int" && word != "signed" && word != "unsigned")
    return false;
  if (width != widths.end()) cast.bits = width->second;
  if (has_prefix || word == "unsigned" || word == "size_t") cast.type = IJON_TYPE_UNSIGNED;
  if (word == "float" || word == "double") cast.type = IJON_TYPE_REAL;
  return true;
}

struct Macro {
  std::string_view name;
  ijon_kind kind;
  std::size_t least_arguments;
  std::size_t most_arguments;
};

constexpr std::array<Macro, 8> macros = {{
    {"IJON_SET", IJON_KIND_SET, 1, 8},
    {"IJON_INC", IJON_KIND_INC, 1, 8},
    {"IJON_MAX", IJON_KIND_MAX, 1, 2},
    {"IJON_MIN", IJON_KIND_MIN, 1, 2},
    {"IJON_MAX_AT", IJON_KIND_MAX, 2, 2},
    {"IJON_MIN_AT", IJON_KIND_MIN, 2, 2},
    {"IJON_CMP", IJON_KIND_CMP, 2, 2},
    {"IJON_DIST", IJON_KIND_DIST, 2, 2},
}};

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

// With the bits that ijon_gap has for them. Each comes before those that are a prefix of it.
constexpr std::array<std::pair<std::string_view, std::uint8_t>, 6> relations{
    {{"<=", 3}, {">=", 6}, {"==", 2}, {"!=", 5}, {"<", 1}, {">", 4}}};

class ExpressionParser {
 public:
  using Lookup = std::function<Value(const std::string&)>;

  ExpressionParser(std::string_view text, Lookup lookup, RecordOwner owner)
      : rest_(text), lookup_(std::move(lookup)), owner_(owner) {
    if (text.size() > longest_text) {
      throw UsageError{"an annotation has at most " + counted(longest_text, "character")};
    }
  }

  CompiledAnnotation annotation() {
    const Macro& macro = macro_named(word());
    const std::vector<Value> given = arguments(macro);
    take(";");
    if (!skip_spaces().empty()) fail("nothing more");
    Value all{.depth = 0};
    std::uint8_t types = 0;
    for (std::size_t index = 0; index < given.size(); index++) {
      all.append(given[index], index);
      types |= static_cast<std::uint8_t>(given[index].type << 2 * index);
    }
    if (all.depth > IJON_STACK_DEPTH) throw UsageError{"the expression is nested too deeply"};
    all.then(IJON_NOTE, {.shift = types,
                         .bits = static_cast<std::uint8_t>(macro.kind),
                         .source = owner_.number,
                         .number = owner_.id});
    return {macro.kind, types, std::move(all.steps)};
  }

 private:
  std::string_view skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    return rest_;
  }

  bool take(std::string_view token) {
    if (!skip_spaces().starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void fail(const std::string& wanted) {
    throw UsageError{"expected " + wanted + " at " +
                     (skip_spaces().empty() ? "the annotation's end"
                                            : "'" + keep_start(printable(rest_), 24) + "'")};
  }

  void expect(const std::string& token) {
    if (!take(token)) fail("'" + token + "'");
  }

  std::string word() {
    skip_spaces();
    std::string found(rest_.begin(), std::ranges::find_if_not(rest_, is_in_word));
    if (found.empty()) fail("a name or a number");
    rest_.remove_prefix(found.size());
    return take("::") ? found + "::" + word() : found;
  }

  // Takes nothing unless the name of a type comes, and then `end`.
  std::optional<Cast> type_before(std::string_view end) {
    const std::string_view start = rest_;
    for (Cast cast; !skip_spaces().empty() && is_in_word(rest_[0]) && add_to_type(cast, word());) {
      if (take(end)) return cast;
    }
    rest_ = start;
    return std::nullopt;
  }

  Value rest_in_brackets() {
    Value inner = expression();
    expect(")");
    return inner;
  }

  static const Macro& macro_named(const std::string& name) {
    const auto* const macro = std::ranges::find(macros, name, &Macro::name);
    if (macro != macros.end()) return *macro;
    throw UsageError{name + " cannot be put on a running program; IJON_SET, IJON_INC, IJON_MAX, " +
                     "IJON_MIN, IJON_CMP and IJON_DIST can"};
  }

  // Always three, in the places where ijon.h has them.
  std::vector<Value> arguments(const Macro& macro) {
    std::vector<Value> values;
    expect("(");
    do {
      values.push_back(expression());
    } while (take(","));
    expect(")");
    if (values.size() < macro.least_arguments || values.size() > macro.most_arguments) {
      throw UsageError{std::string(macro.name) + " does not take " +
                       counted(values.size(), "argument")};
    }
    if (macro.kind == IJON_KIND_DIST || (macro.kind >= IJON_KIND_MAX && values.size() == 1)) {
      values.insert(values.begin(), constant(0));
    }
    for (; values.size() > 3; values.erase(values.begin() + 3)) {
      values[2].type = values[3].type = IJON_TYPE_SIGNED;
      values[2] = combined(IJON_HASH, values[2], values[3]);
    }
    values.resize(3, constant(0));
    return values;
  }

  Value expression(int least_precedence = 1) {
    Value left = operand();
    for (;;) {
      const auto* const next = std::ranges::find_if(
          operators, [&](const Operator& each) { return skip_spaces().starts_with(each.text); });
      if (next == operators.end() || next->precedence < least_precedence) return left;
      take(next->text);
      Value right = expression(next->precedence + 1);
      if (next->swaps) std::swap(left, right);
      left = next->is_logical ? combined(next->operation, negated(left), negated(right))
                              : combined(next->operation, left, right);
      if (next->negates) left = negated(left);
    }
  }

  Value operand() {
    if (take("-")) return combined(IJON_SUBTRACT, constant(0), operand());
    if (take("~")) return combined(IJON_XOR, constant(UINT64_MAX), operand());
    if (take("!")) return negated(operand());
    if (take("*")) return variable("(*" + path(word()) + ")");
    if (const std::string_view start = rest_; take("(*")) {
      const std::string pointer = path(word());
      if (take(")")) return variable(path("(*" + pointer + ")"));
      rest_ = start;
    }
    if (take("(")) {
      const std::optional<Cast> cast = type_before(")");
      return cast ? cast_to(*cast, operand()) : rest_in_brackets();
    }
    if (const std::optional<Cast> cast = type_before("("))
      return cast_to(*cast, rest_in_brackets());
    if (rest_.size() >= 3 && rest_[0] == '\'' && rest_[2] == '\'') {
      const auto letter = static_cast<unsigned char>(rest_[1]);
      rest_.remove_prefix(3);
      return constant(letter);
    }
    const std::string first = word();
    if (std::isdigit(static_cast<unsigned char>(first[0])) != 0) return number(first);
    if (first == "true") return constant(1);
    if (first == "false" || first == "nullptr" || first == "NULL") return constant(0);
    if (first.ends_with("_cast") && take("<")) {
      const std::optional<Cast> cast = type_before(">");
      if (first != "static_cast" || !cast)
        throw UsageError{"a cast must be a static_cast or a C cast to a built-in type of number"};
      expect("(");
      return cast_to(*cast, rest_in_brackets());
    }
    if (first == "sizeof" || first.find("::") != std::string::npos)
      throw UsageError{"probes know nothing of " + first +
                       "; write a number or a variable in its place"};
    return take("(") ? call(first) : variable(path(first));
  }

  Value variable(const std::string& name) {
    for (const std::string_view access : {".", "->"}) {
      if (name.ends_with(std::string(access) + "empty()"))
        return negated(lookup_(name.substr(0, name.rfind("empty")) + "size()"));
    }
    return lookup_(name);
  }

  static Value cast_to(const Cast& cast, const Value& value) {
    if (cast.bits == 1) return negated(negated(value));
    Value result = converted(value, cast.type);
    if (cast.bits == 64) return result;
    result.then(IJON_NARROW, {.type = static_cast<std::uint8_t>(cast.type), .bits = cast.bits});
    result.type = IJON_TYPE_SIGNED;
    return result;
  }

  Value number(std::string text) {
    if (take(".")) {
      text += "." + word();
      if (const auto real = parse_number<double>(text)) {
        return constant(std::bit_cast<std::uint64_t>(*real), IJON_TYPE_REAL);
      }
    }
    const std::string digits = text.substr(0, text.find_last_not_of("uUlL") + 1);
    const bool is_hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    const int base = is_hexadecimal ? 16 : (digits[0] == '0' ? 8 : 10);
    const char* const end = digits.data() + digits.size();
    std::uint64_t value = 0;
    const auto read = std::from_chars(digits.data() + (is_hexadecimal ? 2 : 0), end, value, base);
    if (read.ec != std::errc{} || read.ptr != end) {
      throw UsageError{text + " is not a number of at most 64 bits"};
    }
    const bool is_unsigned = value > INT64_MAX || text.find_first_of("uU") != std::string::npos;
    return constant(value, is_unsigned ? IJON_TYPE_UNSIGNED : IJON_TYPE_SIGNED);
  }

  // The rest of a name such as `game->players[1].x`. The table leaves out `this`.
  std::string path(std::string name) {
    if (name == "this" && take("->")) name = word();
    for (;;) {
      if (take(".")) {
        name += "." + word();
      } else if (take("->")) {
        name += "->" + word();
      } else if (take("[")) {
        name += "[" + word() + "]";
        expect("]");
      } else if (take("(")) {
        if (!take(")"))
          throw UsageError{"the program's functions, such as " + name + ", cannot be called"};
        name += "()";
      } else {
        return name;
      }
    }
  }

  std::uint8_t small_number(std::uint64_t most, const std::string& what) {
    const std::uint64_t number = parse_number<std::uint64_t>(word()).value_or(0);
    if (number == 0 || number > most) throw UsageError{what + " from 1 to " + std::to_string(most)};
    return static_cast<std::uint8_t>(number);
  }

  Value gap(Value left) {
    const auto* const relation =
        std::ranges::find_if(relations, [&](const auto& each) { return take(each.first); });
    if (relation == relations.end()) fail("a comparison's operator");
    expect(",");
    const Value right = expression();
    left.append(right, 1);
    left.then(IJON_MEASURE_GAP, {.type = static_cast<std::uint8_t>(left.type),
                                 .shift = static_cast<std::uint8_t>(right.type),
                                 .bits = relation->second});
    left.type = IJON_TYPE_UNSIGNED;
    return left;
  }

  // `recent` is the earlier spelling of IJON_RECENT.
  Value call(const std::string& name) {
    const bool is_history = name == "IJON_RECENT" || name == "recent";
    if (!is_history && name != "IJON_HASH_INT" && name != "IJON_COARSE" && name != "IJON_GAP") {
      throw UsageError{"the program's functions, such as " + name + ", cannot be called"};
    }
    Value value = expression();
    expect(",");
    if (name != "IJON_GAP") value = converted(value, IJON_TYPE_SIGNED);
    if (is_history) {
      if (std::exchange(has_history_, true)) throw UsageError{name + " may be used only once"};
      value.then(IJON_REMEMBER, {.bits = small_number(longest_history, name + " takes a length"),
                                 .source = owner_.number});
    } else if (name == "IJON_COARSE") {
      value.then(IJON_COARSEN, {.bits = small_number(64, name + " takes a number of bits")});
    } else {
      value = name == "IJON_GAP"
                  ? gap(value)
                  : combined(IJON_HASH, value, converted(expression(), IJON_TYPE_SIGNED));
    }
    expect(")");
    return value;
  }

  std::string_view rest_;
  Lookup lookup_;
  RecordOwner owner_;
  bool has_history_ = false;
};

}  // namespace

std::vector<std::string> names_in(std::string_view text) {
  std::vector<std::string> names;
  const auto note = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    return constant(0);
  };
  ExpressionParser(text, note, {}).annotation();
  return names;
}

CompiledAnnotation compile_annotation(std::string_view text, const Probe& probe,
                                      RecordOwner owner) {
  const auto lookup = [&](const std::string& name) -> Value {
    std::optional<Variable> variable = find_variable(probe, name);
    if (!variable) throw UsageError{"there is no variable " + name};
    const std::size_t depth = std::min(variable->steps.size(), depth_of_a_formula);
    return {std::move(variable->steps), variable->type, depth};
  };
  return ExpressionParser(text, lookup, owner).annotation();
}

std::string line_to_paste(std::string_view text, const Probe& probe) {
  std::string line(text.substr(0, text.find_last_not_of("; \t\n") + 1));
  if (const std::size_t at = line.find("recent("); at != std::string::npos)
    line.replace(at, std::string_view("recent").size(), "IJON_RECENT");
  for (const std::string& name : names_in(text)) {
    if (name.starts_with('$'))
      return line + "; /* cannot be pasted: the source has no name for " + name + " */";
    const std::string why(find_variable(probe, name).value_or(Variable{}).why_out_of_reach);
    if (!why.empty()) return line + "; /* cannot be pasted: " + name + " " + why + " */";
  }
  return line + ";";
}

}  // namespace ijon
