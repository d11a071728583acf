#include "pass/outcomes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "pass/hooks.h"

namespace ijon::pass {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

// Each combination of the parts' outcomes takes a counter.
constexpr std::size_t most_parts = 5;
// The operations through which a result is followed.
constexpr unsigned most_depth = 8;

bool is_of_numbers(const CmpInst& comparison) {
  const Type* type = comparison.getOperand(0)->getType();
  return (type->isIntegerTy() || type->isFloatingPointTy()) &&
         comparison.getMetadata("nosanitize") == nullptr;
}

// Whether a truth value becomes a flag: it is stored, or lives on past its block. One that goes
// into arithmetic is mostly a count or a clamp in a hot loop.
bool is_kept(const Value& value, unsigned depth = 0) {
  return depth < most_depth &&
         any_of(
             value.users(),
             [&](const User* user) {
               if (isa<StoreInst>(user) || isa<PHINode>(user)) return true;
               const auto* step = cast<Instruction>(user);
               const auto* choice = dyn_cast<SelectInst>(step);
               const bool sets_flag =
                   choice != nullptr && (isa<ConstantInt>(choice->getTrueValue()) ||
                                         isa<ConstantInt>(choice->getFalseValue()));
               return (sets_flag || isa<CastInst>(step) || step->isBitwiseLogicOp()) &&
                      is_kept(*step, depth + 1);
             });
}

// Lists the comparisons that `and` and `or` join into the value. Without optimisation they are
// joined as integers, which are then compared with 0.
void list_parts(Value* value, SmallVectorImpl<Value*>& parts, unsigned depth = 0) {
  Value* a = nullptr;
  Value* b = nullptr;
  auto* comparison = dyn_cast<CmpInst>(value);
  if (depth == most_depth) return;
  if (match(value, m_LogicalAnd(m_Value(a), m_Value(b))) ||
      match(value, m_LogicalOr(m_Value(a), m_Value(b))) ||
      match(value, m_And(m_Value(a), m_Value(b))) || match(value, m_Or(m_Value(a), m_Value(b)))) {
    list_parts(a, parts, depth + 1);
    list_parts(b, parts, depth + 1);
  } else if (match(value, m_ZExt(m_Value(a))) || match(value, m_Not(m_Value(a)))) {
    list_parts(a, parts, depth + 1);
  } else if (comparison != nullptr && is_of_numbers(*comparison)) {
    const std::size_t before = parts.size();
    if (match(comparison->getOperand(1), m_Zero()))
      list_parts(comparison->getOperand(0), parts, depth + 1);
    if (parts.size() == before) parts.push_back(comparison);
  }
}

void report(Instruction& position, ArrayRef<Value*> parts, std::uint32_t number) {
  IRBuilder<> builder(&position);
  Value* outcome = builder.getInt32(number);
  for (std::size_t index = 0; index < std::min(parts.size(), most_parts); index++) {
    Value* bit = builder.CreateZExt(builder.CreateFreeze(parts[index]), builder.getInt32Ty());
    outcome = builder.CreateXor(outcome, builder.CreateShl(bit, index));
  }
  call_hook(builder, "ijon_trace_outcome", {outcome});
}

void hook_function(Function& function) {
  SmallVector<std::pair<Instruction*, SmallVector<Value*, most_parts>>> places;
  for (Instruction& instruction : instructions(function)) {
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
      if (comparison->isEquality() && is_of_numbers(*comparison) && is_kept(*comparison)) {
        places.push_back({comparison->getNextNode(), {comparison}});
      }
    } else if (auto* branch = dyn_cast<BranchInst>(&instruction);
               branch != nullptr && branch->isConditional()) {
      SmallVector<Value*, most_parts> parts;
      list_parts(branch->getCondition(), parts);
      if (parts.size() > 1) places.emplace_back(branch, parts);
    }
  }
  for (std::size_t index = 0; index < places.size(); index++) {
    report(*places[index].first, places[index].second, number_of_place(function, index));
  }
}

}  // namespace

void hook_outcomes(Module& module) {
  for (Function& function : module) hook_function(function);
}

}  // namespace ijon::pass
