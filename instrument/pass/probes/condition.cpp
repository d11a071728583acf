#include "pass/probes/condition.h"

#include <llvm/IR/PatternMatch.h>

#include "pass/probes/dependences.h"

namespace ijon::pass {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// Without optimisation, `a & b` widens both sides and compares the result with 0.
bool is_truth(Value* value, int depth = 0) {
  if (without_widening(value)->getType()->isIntegerTy(1)) return true;
  auto* join = dyn_cast<BinaryOperator>(value);
  return join != nullptr && join->isBitwiseLogicOp() &&
         depth < static_cast<int>(tuning::most_parts) && is_truth(join->getOperand(0), depth + 1) &&
         is_truth(join->getOperand(1), depth + 1);
}

// Goes past what only widens, negates or tests a truth.
Value* bare_truth(Value* value, bool& wanted) {
  for (Value* inner = nullptr;; value = inner) {
    value = without_widening(value);
    auto* test = dyn_cast<ICmpInst>(value);
    if (test != nullptr && test->isEquality() && match(test->getOperand(1), m_Zero()) &&
        is_truth(test->getOperand(0))) {
      inner = test->getOperand(0);
      wanted ^= test->getPredicate() == CmpInst::ICMP_EQ;
    } else if (value->getType()->isIntegerTy(1) && match(value, m_Not(m_Value(inner)))) {
      wanted = !wanted;
    } else if (isa<FreezeInst>(value)) {
      inner = cast<FreezeInst>(value)->getOperand(0);
    } else {
      return value;
    }
  }
}

// Whether the value is as wanted just if both sides are.
bool needs_both(Value* value, bool wanted, Value*& first, Value*& second) {
  const auto one = m_Value(first);
  const auto other = m_Value(second);
  return wanted ? match(value, m_LogicalAnd(one, other)) || match(value, m_And(one, other))
                : match(value, m_LogicalOr(one, other)) || match(value, m_Or(one, other));
}

void add_parts(Value* value, bool wanted, std::size_t room, std::vector<Condition::Part>& parts) {
  value = bare_truth(value, wanted);
  Value* first = nullptr;
  Value* second = nullptr;
  if (room > 1 && needs_both(value, wanted, first, second)) {
    const std::size_t before = parts.size();
    add_parts(first, wanted, room - 1, parts);
    return add_parts(second, wanted, room - (parts.size() - before), parts);
  }
  const auto* instruction = dyn_cast<Instruction>(value);
  const DILocation* place = instruction == nullptr ? nullptr : instruction->getDebugLoc().get();
  auto* test = dyn_cast<CmpInst>(value);
  if (test != nullptr && is_number(test->getOperand(0)->getType()) &&
      test->getPredicate() != CmpInst::FCMP_ORD && test->getPredicate() != CmpInst::FCMP_UNO) {
    parts.push_back({test->getOperand(0),
                     wanted ? test->getPredicate() : test->getInversePredicate(),
                     test->getOperand(1), place});
  } else {
    parts.push_back({value, wanted ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
                     Constant::getNullValue(value->getType()), place});
  }
}

std::string relation_text(CmpInst::Predicate relation) {
  const StringRef name = CmpInst::getPredicateName(relation).take_back(2);
  if (name == "eq" || name == "ne") return name == "eq" ? "==" : "!=";
  return std::string(name[0] == 'l' ? "<" : ">") + (name[1] == 'e' ? "=" : "");
}

bool is_of_numbers(const Condition::Part& part) {
  return !isa<CmpInst, Constant>(part.left) && !is_counter(part.left) && !is_counter(part.right);
}

}  // namespace

Condition::Condition(Value* value) {
  std::vector<Part> for_false;
  add_parts(value, true, tuning::most_parts, parts);
  add_parts(value, false, tuning::most_parts, for_false);
  outcome = parts.size() >= for_false.size();
  if (!outcome) parts = std::move(for_false);
}

bool Condition::has_numbers() const { return llvm::any_of(parts, is_of_numbers); }

bool Condition::is_hard(Draft& probe) const {
  return llvm::any_of(parts, [&](const Part& part) {
    if (!is_of_numbers(part)) return false;
    if (CmpInst::isFPPredicate(part.relation)) return true;
    if (without_widening(part.left)->getType()->getIntegerBitWidth() <= 8) return false;
    const auto* bound = dyn_cast<ConstantInt>(part.right);
    if (bound == nullptr) return CmpInst::isEquality(part.relation);
    return bound->getValue().abs().uge(probe.name_of(part.left) ? tuning::least_named_bound
                                                                : tuning::least_unnamed_bound);
  });
}

void Condition::describe(Draft& probe) const {
  for (std::size_t index = 0; index < parts.size(); index++) {
    const Part& part = parts[index];
    const std::string number = index == 0 ? "" : std::to_string(index + 1);
    const bool is_ordering = CmpInst::isSigned(part.relation) || CmpInst::isUnsigned(part.relation);
    const std::optional<Name> left_name = probe.name_of(part.left);
    const bool is_signed = is_ordering ? CmpInst::isSigned(part.relation)
                                       : !left_name || left_name->member->kind != 'u';
    const auto side = [&](Value* value, const std::string& stand_in) {
      if (const auto* bound = dyn_cast<ConstantInt>(value)) {
        return is_signed && bound->getBitWidth() > 1 ? std::to_string(bound->getSExtValue())
                                                     : std::to_string(bound->getZExtValue());
      }
      // The optimiser tests both bounds of a signed number at once, as those of an unsigned one.
      std::optional<Name> name = probe.name_of(value);
      if (name && is_ordering && name->member->kind != 'e' &&
          name->member->bits == value->getType()->getScalarSizeInBits() &&
          (name->member->kind == 's') != is_signed) {
        name.reset();
      }
      return probe.add_value(Probe::Role::compared, value, name, stand_in + number, is_signed);
    };
    const std::string left = side(part.left, "$left");
    const std::string right = side(part.right, "$right");
    if (left.empty() || right.empty()) continue;
    probe.add_line(
        {'C',
         {left, relation_text(part.relation), right,
          std::to_string(part.place == nullptr ? 0 : part.place->getLine()), outcome ? "1" : "0"}});
  }
}

}  // namespace ijon::pass
