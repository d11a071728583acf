#include "pass/branches/conditions.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>
#include <string_view>

#include "pass/branches/tuning.h"

namespace ijon::pass {
namespace {

using namespace llvm;

// What holds on a branch's first way. With no `right`, that is 0.
struct Test {
  [[nodiscard]] Test negated() const {
    return {CmpInst::getInversePredicate(predicate), left, right, comparison};
  }

  CmpInst::Predicate predicate = CmpInst::ICMP_NE;
  Value* left = nullptr;
  Value* right = nullptr;
  const Instruction* comparison = nullptr;
};

bool is_zero(const Value* value) {
  return isa<Constant>(value) && cast<Constant>(value)->isNullValue();
}

const Function* callee_of(const Value* value) {
  const auto* call = dyn_cast<CallBase>(value);
  return call == nullptr ? nullptr : call->getCalledFunction();
}

// For a call of std::string's == or !=, what holds between the strings if it returns true.
std::optional<CmpInst::Predicate> string_relation(const Value* value) {
  const Function* callee = callee_of(value);
  if (callee == nullptr || callee->arg_size() != 2) return std::nullopt;
  const std::string_view symbol = callee->getName();
  if (symbol.find("basic_string") == std::string_view::npos ||
      symbol.find("basic_string_view") != std::string_view::npos) {
    return std::nullopt;
  }
  // The templates in std whose first argument is char.
  if (symbol.starts_with("_ZSteqIc")) return CmpInst::ICMP_EQ;
  if (symbol.starts_with("_ZStneIc")) return CmpInst::ICMP_NE;
  return std::nullopt;
}

// The truth value that has only been widened, or passed through __builtin_expect; else null.
Value* truth_in(Value* value) {
  while (isa<ZExtInst, SExtInst>(value = without_expectation(value))) {
    value = cast<Instruction>(value)->getOperand(0);
  }
  return value->getType()->isIntegerTy(1) ? value : nullptr;
}

Test test_of(Value* condition) {
  condition = without_expectation(condition);
  if (auto* comparison = dyn_cast<CmpInst>(condition)) {
    Value* left = without_expectation(comparison->getOperand(0));
    Value* right = comparison->getOperand(1);
    if (Value* truth = truth_in(left);
        truth != nullptr && is_zero(right) && comparison->isEquality()) {
      return comparison->getPredicate() == CmpInst::ICMP_NE ? test_of(truth)
                                                            : test_of(truth).negated();
    }
    if (isa<Constant>(left)) return {comparison->getSwappedPredicate(), right, left, comparison};
    return {comparison->getPredicate(), left, right, comparison};
  }
  auto* negation = dyn_cast<BinaryOperator>(condition);
  if (negation != nullptr && negation->getOpcode() == Instruction::Xor &&
      isa<ConstantInt>(negation->getOperand(1)) && !is_zero(negation->getOperand(1))) {
    return test_of(negation->getOperand(0)).negated();
  }
  // The value of a row of && or || is constant on each way but that through its last part.
  auto* row = dyn_cast<PHINode>(condition);
  const auto varies = [](const Value* value) { return !isa<Constant>(value); };
  if (row != nullptr && llvm::count_if(row->incoming_values(), varies) == 1) {
    return test_of(*llvm::find_if(row->incoming_values(), varies));
  }
  if (const auto relation = string_relation(condition)) return {*relation, condition};
  return {.left = condition};
}

std::string relation_of(CmpInst::Predicate predicate) {
  const StringRef name = CmpInst::getPredicateName(predicate).take_back(2);
  if (name == "eq" || name == "ne") return name == "eq" ? "==" : "!=";
  return std::string(name[0] == 'g' ? ">" : "<") + (name[1] == 'e' ? "=" : "");
}

std::string_view called_name(const Value* value) {
  return callee_of(value) == nullptr ? "" : std::string_view(callee_of(value)->getName());
}

bool compares_bytes(const Value* value) {
  const std::string_view name = called_name(value);
  return (name == "strcmp" && cast<CallBase>(value)->arg_size() == 2) ||
         ((name == "strncmp" || name == "memcmp" || name == "bcmp") &&
          cast<CallBase>(value)->arg_size() == 3);
}

// Two pointers that are tested for equality need not point into one thing.
bool has_distance(const Test& test) {
  return test.right != nullptr &&
         !(test.right->getType()->isPointerTy() && ICmpInst::isEquality(test.predicate));
}

bool is_never_negative(const Value* value) {
  return isa<ZExtInst>(value) ||
         (isa<ConstantInt>(value) && !cast<ConstantInt>(value)->isNegative());
}

bool fails_assertion(const BasicBlock& block) {
  return llvm::any_of(
      block, [](const Instruction& each) { return called_name(&each) == "__assert_fail"; });
}

bool has_effect(const Instruction& instruction) {
  if (instruction.isLifetimeStartOrEnd() || compares_bytes(&instruction) ||
      string_relation(&instruction)) {
    return false;
  }
  return instruction.mayWriteToMemory() || instruction.mayThrow();
}

Value* without_casts(Value* value) {
  while (isa<CastInst>(value)) value = cast<CastInst>(value)->getOperand(0);
  return value;
}

Position position_of(const Instruction& instruction) {
  const DILocation* place = instruction.getDebugLoc().get();
  return place == nullptr ? Position{} : Position{place->getLine(), place->getColumn()};
}

class BranchWriter {
 public:
  BranchWriter(BasicBlock& block, const FunctionFacts& facts, Lines& lines)
      : block_(block),
        facts_(facts),
        lines_(lines),
        place_(*place_of_branch(block)),
        statement_(facts.statements.at(place_.getFilename().str(),
                                       {place_.getLine(), place_.getColumn()})) {}

  void write(BranchInst& branch, unsigned file) {
    const Test test = test_of(branch.getCondition());
    const auto* bound = dyn_cast_or_null<ConstantInt>(test.right);
    const bool has_bound = bound != nullptr && bound->getBitWidth() <= 64;
    write_head(file, branch.getCondition(), has_bound ? std::to_string(bound->getSExtValue()) : "",
               test.left);
    write_way(branch.getSuccessor(0), "1", relation_of(test.predicate), spell(test).text);
    write_way(branch.getSuccessor(1), "0", relation_of(test.negated().predicate),
              spell(test.negated()).text);
    if (!write_insertion()) return;
    if (compares_bytes(test.left)) {
      write_bytes(*cast<CallBase>(test.left));
    } else if (string_relation(test.left)) {
      write_strings(*cast<CallBase>(test.left));
    } else if (has_distance(test)) {
      const auto [left, right] = spell_sides(test);
      write_arguments("operands", {left, right});
    }
    write_position(test.left);
  }

  void write(SwitchInst& selection, unsigned file) {
    write_head(file, selection.getCondition(), "", selection.getCondition());
    for (const auto& each : selection.cases()) {
      const std::int64_t value = each.getCaseValue()->getSExtValue();
      const bool is_named = statement_ != nullptr && statement_->cases.contains(value);
      write_way(each.getCaseSuccessor(), std::to_string(value), "case",
                "case " + (is_named ? statement_->cases.at(value) : std::to_string(value)));
    }
    write_way(selection.getDefaultDest(), "default", "case", "default");
    if (write_insertion())
      write_arguments("operands", {facts_.printer.spell(selection.getCondition())});
  }

 private:
  void write_head(unsigned file, Value* condition, const std::string& constant, Value* subject) {
    const Function* callee = callee_of(without_casts(subject));
    lines_.add('T', {std::to_string(file), std::to_string(place_.getLine()),
                     std::to_string(place_.getColumn()), facts_.flows.value_of(condition), constant,
                     callee == nullptr ? "" : plain_name(*callee)});
  }

  void write_way(const BasicBlock* target, const std::string& value, const std::string& relation,
                 const std::string& text) {
    lines_.add('W', {std::to_string(facts_.numbers.lookup(target)), value, relation, text,
                     fails_assertion(*target) ? "1" : "0"});
  }

  // A constant is spelt as the source has it, unless a macro has put two spellings in one place.
  [[nodiscard]] Spelling spell_right(const Test& test) const {
    if (test.right == nullptr) return {.text = "0", .is_repeatable = true};
    Spelling right = facts_.printer.spell(test.right);
    const auto* number = dyn_cast<ConstantInt>(test.right);
    if (statement_ == nullptr || number == nullptr || !right.is_repeatable) return right;
    std::set<std::string> texts;
    for (const Statement::Constant& constant : statement_->constants) {
      if (constant.comparison == position_of(*test.comparison) &&
          constant.value == number->getSExtValue()) {
        texts.insert(constant.text);
      }
    }
    if (texts.size() != 1) return right;
    right.text = *texts.begin();
    if (CmpInst::isSigned(test.predicate)) right.computed_type = IntegerType{};
    right.is_compound =
        right.text.find_first_of("&|^?=") != std::string::npos && right.text[0] != '\'';
    return right;
  }

  [[nodiscard]] Spelling spell_string(Value* address) const {
    Spelling object = facts_.printer.spell_object(address, string_class);
    return object.type == nullptr ? facts_.printer.spell(address) : object;
  }

  [[nodiscard]] std::pair<Spelling, Spelling> spell_sides(const Test& test) const {
    if (string_relation(test.left)) {
      const auto& call = *cast<CallBase>(test.left);
      return {spell_string(call.getArgOperand(0)), spell_string(call.getArgOperand(1))};
    }
    std::pair sides{facts_.printer.spell(test.left), spell_right(test)};
    if (CmpInst::isSigned(test.predicate) ||
        (CmpInst::isUnsigned(test.predicate) &&
         !(is_never_negative(test.left) && is_never_negative(test.right)))) {
      compare_with_sign(CmpInst::isSigned(test.predicate),
                        test.left->getType()->getScalarSizeInBits(), sides.first, sides.second);
    }
    return sides;
  }

  [[nodiscard]] Spelling spell(const Test& test) const {
    auto [left, right] = spell_sides(test);
    if (test.right == nullptr && isa<CallBase>(test.left) && !string_relation(test.left)) {
      return {test.predicate == CmpInst::ICMP_NE ? left.text : "!" + left.as_operand()};
    }
    const auto operand = [](const Spelling& side) {
      return side.text.find_first_of("&|^") == std::string::npos ? side.text : side.as_operand();
    };
    left.text = operand(left) + " " + relation_of(test.predicate) + " " + operand(right);
    // With NaN, the opposite relation is not the negation.
    left.is_repeatable &= right.is_repeatable && CmpInst::isIntPredicate(test.predicate);
    return left;
  }

  [[nodiscard]] bool is_in_head(const Instruction& instruction) const {
    return statement_->has_in_head(position_of(instruction));
  }

  // Goes back from the branch to the start of its statement. What an annotation there reads must
  // be what the branch reads, and only when the branch does. So nothing on the way may have an
  // effect, and each test on the way becomes a part of the guard.
  [[nodiscard]] std::optional<std::string> find_guard() const {
    std::string guard;
    BasicBlock* block = &block_;
    for (int step = 0; step < tuning::most_guards; step++) {
      for (const Instruction& instruction : llvm::reverse(*block)) {
        if (isa<DbgInfoIntrinsic>(instruction) || instruction.isTerminator()) continue;
        // What saves the parameters has no place.
        const bool is_placed = position_of(instruction).line != 0;
        if (is_placed ? !is_in_head(instruction)
                      : block->isEntryBlock() && isa<StoreInst>(instruction))
          return guard;
        if (has_effect(instruction) || isa<PHINode>(instruction)) return std::nullopt;
      }
      const auto is_before = [&](const BasicBlock* each) {
        return !is_in_head(*each->getTerminator());
      };
      if (llvm::all_of(predecessors(block), is_before)) return guard;
      BasicBlock* previous = block->getSinglePredecessor();
      if (previous == nullptr) return std::nullopt;
      auto* branch = dyn_cast<BranchInst>(previous->getTerminator());
      if (branch == nullptr && !string_relation(previous->getTerminator())) return std::nullopt;
      if (branch != nullptr && branch->isConditional()) {
        const Test test = test_of(branch->getCondition());
        const Spelling passed = spell(branch->getSuccessor(0) == block ? test : test.negated());
        if (!passed.is_repeatable) return std::nullopt;
        guard = passed.text + (guard.empty() ? "" : " && ") + guard;
      }
      block = previous;
    }
    return std::nullopt;
  }

  bool write_insertion() {
    if (statement_ == nullptr || !statement_->accepts_annotation) return false;
    const std::optional<std::string> guard = find_guard();
    if (!guard) return false;
    lines_.add('I', {std::to_string(statement_->start.line),
                     std::to_string(statement_->start.column), std::to_string(statement_->end.line),
                     std::to_string(statement_->end.column), statement_->needs_braces ? "1" : "0",
                     std::to_string(statement_->include_line), *guard});
    return true;
  }

  void write_arguments(const char* form, const std::vector<Spelling>& arguments) {
    std::vector<std::string> fields{form};
    for (const Spelling& argument : arguments) {
      if (!argument.is_repeatable) return;
      fields.push_back(argument.text);
    }
    if (!arguments.empty()) lines_.add('A', fields);
  }

  void write_bytes(CallBase& call) {
    std::vector<Spelling> arguments;
    for (Value* argument : call.args()) arguments.push_back(facts_.printer.spell(argument));
    if (called_name(&call) == "strcmp") {
      for (Spelling& argument : arguments) argument = as_string(argument);
      write_arguments("strings", arguments);
      return;
    }
    // strncmp stops at the end of both strings, and IJON_MEMDIST only at a difference.
    const auto* length = dyn_cast<ConstantInt>(call.getArgOperand(2));
    const auto outlasts = [&](const Spelling& side) {
      return length != nullptr && side.text[0] == '"' &&
             side.text.find('\\') == std::string::npos &&
             side.text.size() - 1 >= length->getZExtValue();
    };
    if (called_name(&call) != "strncmp" || outlasts(arguments[0]) || outlasts(arguments[1])) {
      write_arguments("memory", arguments);
    }
  }

  void write_strings(const CallBase& call) {
    std::vector<Spelling> arguments;
    for (Value* argument : call.args()) {
      Spelling object = facts_.printer.spell_object(argument, string_class);
      object.text = object.as_operand() + ".c_str()";
      // A temporary string has no name, and its address is not that of its characters.
      const Spelling other = facts_.printer.spell(argument);
      const bool is_plain = object.type == nullptr && as_string(other).text == other.text;
      arguments.push_back(is_plain ? other : object);
    }
    write_arguments("strings", arguments);
  }

  // The value that a variable was declared with, if it is never given another.
  [[nodiscard]] Value* only_value_of(Value* value) const {
    auto* load = dyn_cast<LoadInst>(value);
    const DILocalVariable* variable =
        load == nullptr ? nullptr : facts_.printer.variable_at(load->getPointerOperand());
    if (variable == nullptr || variable->isParameter()) return nullptr;
    Value* only = nullptr;
    for (User* user : load->getPointerOperand()->users()) {
      auto* store = dyn_cast<StoreInst>(user);
      if (store == nullptr) continue;
      if (only != nullptr || position_of(*store).line != variable->getLine()) return nullptr;
      only = without_casts(store->getValueOperand());
    }
    return only;
  }

  // The subscripts of the cell that is tested, or the numbers from which a function finds that
  // cell. Rows come first in C, and x comes first on the report's map.
  void write_position(Value* subject) {
    subject = without_casts(subject);
    bool is_earlier = false;
    const auto follow = [&](Value* value) {
      Value* earlier = only_value_of(value);
      is_earlier |= earlier != nullptr;
      return earlier == nullptr ? value : earlier;
    };
    auto* load = dyn_cast<LoadInst>(follow(subject));
    if (load == nullptr) return;
    std::vector<Value*> position = facts_.printer.spell(load).subscripts;
    std::reverse(position.begin(), position.end());
    // One subscript into memory that may change is more likely an offset in the input.
    const auto* table = dyn_cast<GlobalVariable>(load->getPointerOperand()->stripInBoundsOffsets());
    if (position.size() == 1 && (table == nullptr || !table->isConstant())) return;
    if (auto* call = dyn_cast<CallBase>(follow(load->getPointerOperand()));
        call && call->arg_size() > 1) {
      position.assign(call->arg_begin(), call->arg_end());
    }
    std::vector<Spelling> arguments;
    for (Value* each : position) {
      arguments.push_back(facts_.printer.spell(each));
      // What a pointer led to at the declaration may be gone by now.
      if (!each->getType()->isIntegerTy() || (is_earlier && arguments.back().follows_pointer))
        return;
    }
    if (arguments.size() <= 3) write_arguments("position", arguments);
  }

  BasicBlock& block_;
  const FunctionFacts& facts_;
  Lines& lines_;
  const DILocation& place_;
  const Statement* statement_;
};

}  // namespace

const DILocation* place_of_branch(BasicBlock& block) {
  Instruction* last = block.getTerminator();
  if (last == nullptr || last->getMetadata("nosanitize") != nullptr) return nullptr;
  const Instruction* placed = last;
  if (auto* branch = dyn_cast<BranchInst>(last); branch != nullptr && branch->isConditional()) {
    const Test test = test_of(branch->getCondition());
    // The fuzzer decides when a persistent harness's loop ends, and the input does not.
    if (isa<Constant>(test.left) || called_name(test.left) == "ijon_afl_loop") return nullptr;
    if (test.comparison != nullptr && position_of(*test.comparison).line != 0)
      placed = test.comparison;
  } else if (auto* selection = dyn_cast<SwitchInst>(last)) {
    // clang makes switches of its own, to find the way on after a scope's clean-up.
    const auto* load = dyn_cast<LoadInst>(selection->getCondition());
    if (selection->getCondition()->getType()->getIntegerBitWidth() > 64 ||
        (load != nullptr && isa<AllocaInst>(load->getPointerOperand()) &&
         position_of(*load) == position_of(*selection))) {
      return nullptr;
    }
  } else {
    return nullptr;
  }
  return position_of(*placed).line == 0 ? nullptr : placed->getDebugLoc().get();
}

void describe_branch(BasicBlock& block, unsigned file, const FunctionFacts& facts, Lines& lines) {
  BranchWriter writer(block, facts, lines);
  if (auto* branch = dyn_cast<BranchInst>(block.getTerminator())) {
    writer.write(*branch, file);
  } else {
    writer.write(*cast<SwitchInst>(block.getTerminator()), file);
  }
}

}  // namespace ijon::pass
