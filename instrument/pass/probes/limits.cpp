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

// Whether a wrong result would get past a check, or become a size. A test for one
// constant is mostly that of a tag or a character.
bool is_checked_or_size(const Value& value, int depth = 0) {
  return llvm::any_of(value.users(), [&](const User* user) {
    if (const auto* test = dyn_cast<ICmpInst>(user))
      return test->isRelational() || !isa<Constant>(test->getOperand(1));
    return size_given_to(*user) == &value ||
           (depth < 2 && isa<ZExtInst, SExtInst, BinaryOperator>(user) &&
            is_checked_or_size(*user, depth + 1));
  });
}

// The bits that a narrowing keeps, or 0 if the instruction is none. The optimiser writes one that
// is widened again as a mask.
unsigned bits_kept_by(const Instruction& instruction) {
  if (!instruction.getType()->isIntegerTy()) return 0;
  unsigned bits = isa<TruncInst>(instruction) ? instruction.getType()->getIntegerBitWidth() : 0;
  if (instruction.getOpcode() == Instruction::And) {
    const auto* mask = dyn_cast<ConstantInt>(instruction.getOperand(1));
    if (mask != nullptr && mask->getValue().isMask()) bits = mask->getValue().getActiveBits();
  }
  return bits == 8 || bits == 16 || bits == 32 ? bits : 0;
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
  Limits(Instruction& instruction, bool is_in_loop, Draft& probe)
      : instruction_(instruction), is_in_loop_(is_in_loop), probe_(probe) {}

  void add_for_arithmetic(BinaryOperator& operation) {
    Value* left = operation.getOperand(0);
    Value* right = operation.getOperand(1);
    if (operation.isIntDivRem()) {
      if (varies(right) && !known_bits(right).isNonZero())
        add_part(name(right, "$divisor", true), "!=", 0);
    } else if (operation.isShift() && varies(right)) {
      add_bound(right, "$shift", right->getType()->getIntegerBitWidth());
    } else if (operation.getOpcode() == Instruction::Sub && isa<Constant>(left)) {
      add_for_negation(operation, right);
    } else if (varies(left) && left->getType()->getIntegerBitWidth() <= 32) {
      add_for_overflow(operation, left, right);
    }
  }

  void add_for_narrowing(unsigned bits) {
    Value* wide = instruction_.getOperand(0);
    if (varies(wide) && (is_checked_or_size(instruction_) || (bits > 8 && !is_in_loop_)))
      add_bound(wide, "$narrowed", std::uint64_t{1} << bits);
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

  // The least signed number has no negative.
  void add_for_negation(BinaryOperator& operation, Value* value) {
    if (operation.hasNoSignedWrap() && varies(value) && value->getType()->isIntegerTy(32) &&
        !is_in_loop_ && !known_bits(value).isNonNegative())
      add_part(probe_.add_value(Probe::Role::compared, value, {}, "$negated", false),
               "!=", least_huge_size);
  }

  // A sum with a constant is left out, since the optimiser writes each test of a range as one.
  void add_for_overflow(BinaryOperator& operation, Value* left, Value* right) {
    const auto* constant = dyn_cast<ConstantInt>(right);
    const unsigned kind = operation.getOpcode();
    const bool is_product = kind == Instruction::Mul || kind == Instruction::Shl;
    if (constant == nullptr ? !varies(right) || operation.isShift()
                            : !is_product || constant->isNegative())
      return;
    // A result of two variables may become a size in another function. In a loop it is more often
    // data, unless it is a product.
    if ((constant != nullptr || (is_in_loop_ && !is_product)) && !is_checked_or_size(operation))
      return;
    const unsigned bits = left->getType()->getIntegerBitWidth();
    const bool is_signed = operation.hasNoSignedWrap();
    const std::uint64_t end = std::uint64_t{1} << (is_signed ? bits - 1 : bits);
    const std::uint64_t most_left = known_bits(left).getMaxValue().getZExtValue();
    const std::uint64_t most_right = known_bits(right).getMaxValue().getZExtValue();
    if (kind == Instruction::Sub) {
      add_part(probe_.add_result("$difference", left, '-', right, is_signed), ">=", 0);
    } else if (kind == Instruction::Shl) {
      if (most_right < bits) add_bound(left, "$factor", end >> most_right);
    } else if (constant != nullptr) {
      if (most_right != 0) add_bound(left, "$factor", (end + most_right - 1) / most_right);
    } else if ((is_product ? most_left * most_right : most_left + most_right) >= end) {
      add_part(probe_.add_result(is_product ? "$product" : "$sum", left, is_product ? '*' : '+',
                                 right, is_signed),
               "<", end);
    }
  }

  Instruction& instruction_;
  bool is_in_loop_;
  Draft& probe_;
};

}  // namespace

bool may_have_limits(const Instruction& instruction) {
  if (const auto* step = dyn_cast<GetElementPtrInst>(&instruction))
    return !step->hasAllConstantIndices() && step->getType()->isPointerTy();
  const unsigned operation = instruction.getOpcode();
  if (operation == Instruction::Mul || operation == Instruction::Shl) return true;
  if (instruction.isShift() || instruction.isIntDivRem() || operation == Instruction::Add ||
      operation == Instruction::Sub) {
    return !isa<Constant>(instruction.getOperand(1));
  }
  return bits_kept_by(instruction) != 0 || size_given_to(instruction) != nullptr;
}

bool describe_limits(Instruction& instruction, bool is_in_loop, Draft& probe) {
  Limits limits(instruction, is_in_loop, probe);
  if (const unsigned bits = bits_kept_by(instruction); bits != 0) {
    limits.add_for_narrowing(bits);
  } else if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) {
    limits.add_for_arithmetic(*operation);
  } else if (auto* step = dyn_cast<GetElementPtrInst>(&instruction)) {
    limits.add_for_indices(*step);
  } else {
    limits.add_for_size(size_given_to(instruction));
  }
  return limits.has_parts;
}

}  // namespace ijon::pass
