#include "pass/probes/limits.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include "pass/probes/dependences.h"

namespace ijon::pass {
namespace {

using namespace llvm;

// From here on a size no longer fits an int.
constexpr std::uint64_t least_huge_size = std::uint64_t{1} << 31;

const DataLayout& layout_of(const Instruction& instruction) {
  return instruction.getModule()->getDataLayout();
}

bool varies(Value* value) {
  return value->getType()->isIntegerTy() && is_number(value->getType()) && !isa<Constant>(value) &&
         !is_counter(value);
}

// The argument that says how many bytes a call allocates or copies.
Value* size_given_to(const User& user) {
  if (const auto* copy = dyn_cast<MemIntrinsic>(&user)) return copy->getLength();
  const auto* call = dyn_cast<CallBase>(&user);
  if (call == nullptr || call->arg_size() == 0) return nullptr;
  const std::string_view name = call->getCalledOperand()->getName();
  if (name == "realloc" && call->arg_size() == 2) return call->getArgOperand(1);
  return name == "malloc" || name == "calloc" || name.starts_with("_Zna") ? call->getArgOperand(0)
                                                                          : nullptr;
}

// Whether a wrong result would get past a check, or become a size.
bool is_checked_or_size(const Value& value, int depth = 0) {
  return llvm::any_of(value.users(), [&](const User* user) {
    if (const auto* test = dyn_cast<ICmpInst>(user)) return test->isRelational();
    return size_given_to(*user) == &value ||
           (depth < 2 && isa<ZExtInst, SExtInst, BinaryOperator>(user) &&
            is_checked_or_size(*user, depth + 1));
  });
}

// 0 if it is not a whole variable's.
std::uint64_t bytes_at(const Value* address, const DataLayout& layout) {
  Type* type = nullptr;
  if (const auto* slot = dyn_cast<AllocaInst>(address);
      slot != nullptr && !slot->isArrayAllocation())
    type = slot->getAllocatedType();
  if (const auto* global = dyn_cast<GlobalVariable>(address)) type = global->getValueType();
  return type != nullptr && type->isSized() ? layout.getTypeAllocSize(type).getKnownMinValue() : 0;
}

class Limits {
 public:
  Limits(Instruction& instruction, Draft& probe) : instruction_(instruction), probe_(probe) {}

  void add_for_arithmetic(BinaryOperator& operation) {
    Value* left = operation.getOperand(0);
    Value* right = operation.getOperand(1);
    if (!varies(right)) return;
    if (operation.isShift())
      return add_bound(right, "$shift", right->getType()->getIntegerBitWidth());
    if (operation.isIntDivRem()) {
      if (!known_bits(right).isNonZero()) add_part(name(right, "$divisor", true), "!=", 0);
      return;
    }
    const bool is_product = operation.getOpcode() == Instruction::Mul;
    if (!varies(left) || !left->getType()->isIntegerTy(32) || !is_checked_or_size(operation))
      return;
    const unsigned left_bits = known_bits(left).countMaxActiveBits();
    const unsigned right_bits = known_bits(right).countMaxActiveBits();
    const bool is_signed = operation.hasNoSignedWrap();
    if ((is_product ? left_bits + right_bits : std::max(left_bits, right_bits) + 1) < 32) return;
    add_part(probe_.add_result(is_product ? "$product" : "$sum", left, is_product ? '*' : '+',
                               right, is_signed),
             "<", is_signed ? least_huge_size : 2 * least_huge_size);
  }

  void add_for_indices(GetElementPtrInst& step) {
    const DataLayout& layout = layout_of(step);
    const Type* outer = nullptr;
    for (auto index = gep_type_begin(step); index != gep_type_end(step) && !has_parts;
         outer = index.getIndexedType(), ++index) {
      if (!varies(index.getOperand())) continue;
      const std::uint64_t stride =
          layout.getTypeAllocSize(index.getIndexedType()).getKnownMinValue();
      const std::uint64_t length = outer == nullptr ? bytes_at(step.getPointerOperand(), layout) /
                                                          std::max<std::uint64_t>(stride, 1)
                                   : outer->isArrayTy() ? outer->getArrayNumElements()
                                                        : 0;
      // An array of one element stands for as many as were allocated.
      if (length > 1) add_bound(index.getOperand(), "$index", length);
    }
  }

  void add_for_size(Value* size) {
    const auto* copy = dyn_cast<MemIntrinsic>(&instruction_);
    const std::uint64_t room = copy == nullptr ? 0 : bytes_at(copy->getDest(), layout_of(*copy));
    if (varies(size))
      add_bound(size, copy == nullptr ? "$size" : "$length",
                room == 0 ? least_huge_size : room + 1);
  }

  bool has_parts = false;

 private:
  KnownBits known_bits(const Value* value) const {
    return computeKnownBits(value, layout_of(instruction_));
  }

  std::string name(Value* value, const std::string& stand_in, bool is_signed) {
    return probe_.add_value(Probe::Role::compared, value, probe_.name_of(value), stand_in,
                            is_signed);
  }

  void add_part(const std::string& left, const std::string& relation, std::uint64_t right) {
    if (left.empty()) return;
    probe_.add_line({'C', {left, relation, std::to_string(right), "0", "1"}});
    has_parts = true;
  }

  void add_bound(Value* value, const std::string& stand_in, std::uint64_t end) {
    if (known_bits(value).getMaxValue().ult(end)) return;
    const std::string text = name(value, stand_in, isa<SExtInst>(value));
    add_part(text, "<", end);
    if (isa<SExtInst>(value)) add_part(text, ">=", 0);
  }

  Instruction& instruction_;
  Draft& probe_;
};

}  // namespace

bool may_have_limits(const Instruction& instruction) {
  if (const auto* step = dyn_cast<GetElementPtrInst>(&instruction))
    return !step->hasAllConstantIndices() && step->getType()->isPointerTy();
  const unsigned operation = instruction.getOpcode();
  if (instruction.isShift() || instruction.isIntDivRem() || operation == Instruction::Mul ||
      operation == Instruction::Add) {
    return !isa<Constant>(instruction.getOperand(1));
  }
  return size_given_to(instruction) != nullptr;
}

bool describe_limits(Instruction& instruction, Draft& probe) {
  Limits limits(instruction, probe);
  if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) {
    limits.add_for_arithmetic(*operation);
  } else if (auto* step = dyn_cast<GetElementPtrInst>(&instruction)) {
    limits.add_for_indices(*step);
  } else {
    limits.add_for_size(size_given_to(instruction));
  }
  return limits.has_parts;
}

}  // namespace ijon::pass
