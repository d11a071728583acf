#include "pass/probes/limits.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/KnownBits.h>

#include <optional>
#include <utility>

#include "pass/probes/dependences.h"

namespace ijon::pass {
namespace {

using namespace llvm;

// From here on a size no longer fits an int.
constexpr std::int64_t least_huge_size = std::int64_t{1} << 31;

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

bool is_argument(const Value& value) {
  return llvm::any_of(value.users(), [](const User* user) {
    return isa<CallBase>(user) || (isa<ZExtInst, SExtInst>(user) && is_argument(*user));
  });
}

bool is_stored(const Value& value) {
  return llvm::any_of(value.users(), [](const User* user) { return isa<StoreInst>(user); });
}

// An operation on two integers. UBSan writes a signed one as a call that also tells of overflow.
struct Arithmetic {
  unsigned kind;
  Value* left;
  Value* right;
  bool is_signed;
};

std::optional<Arithmetic> arithmetic_of(const Instruction& instruction) {
  if (const auto* call = dyn_cast<WithOverflowInst>(&instruction))
    return Arithmetic{call->getBinaryOp(), call->getLHS(), call->getRHS(), call->isSigned()};
  const bool may_wrap = isa<OverflowingBinaryOperator>(instruction);
  if (!isa<BinaryOperator>(instruction) || !instruction.getType()->isIntegerTy() ||
      !(may_wrap || instruction.isShift() || instruction.isIntDivRem()))
    return std::nullopt;
  return Arithmetic{instruction.getOpcode(), instruction.getOperand(0), instruction.getOperand(1),
                    may_wrap && instruction.hasNoSignedWrap()};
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

  void add_for_arithmetic(const Arithmetic& operation) {
    const auto& [kind, left, right, is_signed] = operation;
    if (Instruction::isIntDivRem(kind)) {
      if (varies(right) && !known_bits(right).isNonZero())
        add_part(name(right, "$divisor", true), "!=", 0);
    } else if (Instruction::isShift(kind) && varies(right)) {
      add_bound(right, "$shift", right->getType()->getIntegerBitWidth());
    } else if (varies(left) && varies(right)) {
      add_for_two_variables(operation);
    } else if (varies(left) && isa<ConstantInt>(right)) {
      add_for_constant_on_the_right(operation, *cast<ConstantInt>(right));
    } else if (kind == Instruction::Sub && varies(right) && isa<ConstantInt>(left)) {
      add_for_constant_less_variable(operation, cast<ConstantInt>(left)->getSExtValue());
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

  void add_part(const std::string& left, const std::string& relation, std::int64_t right) {
    if (left.empty()) return;
    probe_.add_line({'C', {left, relation, std::to_string(right), "0", "1"}});
    has_parts = true;
  }

  void add_bound(Value* value, const std::string& stand_in, std::uint64_t end) {
    if (known_bits(value).getMaxValue().ult(end)) return;
    const std::string text = name(value, stand_in, value->getType()->isIntegerTy(64));
    add_part(text, "<", static_cast<std::int64_t>(end));
    if (!known_bits(value).isNonNegative()) add_part(text, ">=", 0);
  }

  // The first result that is too great for the operation's type, of up to 32 bits.
  static std::int64_t end_of(const Arithmetic& operation) {
    return std::int64_t{1} << (operation.left->getType()->getIntegerBitWidth() -
                               (operation.is_signed ? 1 : 0));
  }

  static bool is_narrow(const Arithmetic& operation) {
    return operation.left->getType()->getIntegerBitWidth() <= 32;
  }

  // As in `sizeof buffer - used`, and `-offset`.
  void add_for_constant_less_variable(const Arithmetic& operation, std::int64_t constant) {
    if (is_in_loop_) return;
    if (constant > 0 && constant < least_huge_size) {
      if (is_checked_or_size(instruction_) || is_argument(instruction_))
        add_bound(operation.right, "$subtracted", constant + 1);
    } else if (constant == 0 && operation.is_signed && is_narrow(operation) &&
               !known_bits(operation.right).isNonNegative()) {
      // Without its sign the least number lies right after the greatest, and is reached from there.
      add_part(probe_.add_value(Probe::Role::compared, operation.right, {}, "$negated", false),
               "!=", end_of(operation));
    }
  }

  // As in `count * 12`, and `length - 4`. The optimiser writes each test of a range as such a
  // difference, so one counts only if it is handed on.
  void add_for_constant_on_the_right(const Arithmetic& operation, const ConstantInt& constant) {
    const std::int64_t number = constant.getSExtValue();
    const unsigned kind = operation.kind;
    if (number == 0 || number <= -least_huge_size || number >= least_huge_size) return;
    if (kind == Instruction::Add || kind == Instruction::Sub) {
      const std::int64_t taken = kind == Instruction::Sub ? number : -number;
      if (taken > 0 && !is_in_loop_ && is_argument(instruction_))
        add_part(name(operation.left, "$reduced", true), ">=", taken);
    } else if (number > 0 && is_narrow(operation) &&
               (is_checked_or_size(instruction_) ||
                (!is_in_loop_ && (is_argument(instruction_) || is_stored(instruction_))))) {
      if (kind == Instruction::Mul)
        add_bound(operation.left, "$factor", (end_of(operation) + number - 1) / number);
      if (kind == Instruction::Shl && number < 32)
        add_bound(operation.left, "$factor", end_of(operation) >> number);
    }
  }

  // A result may become a size in another function. In a loop it is more often data, unless it is a
  // product.
  void add_for_two_variables(const Arithmetic& operation) {
    const auto& [kind, left, right, is_signed] = operation;
    if (is_in_loop_ && kind != Instruction::Mul && !is_checked_or_size(instruction_)) return;
    const KnownBits first = known_bits(left);
    const KnownBits second = known_bits(right);
    std::string result;
    if (kind == Instruction::Sub) {
      if (isa<PtrToIntInst>(left) && isa<PtrToIntInst>(right)) return;
      result =
          probe_.add_result("$difference", left, '-', right, is_signed || !is_narrow(operation));
      add_part(result, ">=", 0);
    }
    if (!is_narrow(operation) || (kind == Instruction::Sub && !is_signed)) return;
    const std::uint64_t most_first = first.getMaxValue().getZExtValue();
    const std::uint64_t most_second = second.getMaxValue().getZExtValue();
    const std::int64_t end = end_of(operation);
    if (std::cmp_less(
            kind == Instruction::Mul ? most_first * most_second : most_first + most_second, end))
      return;
    if (kind == Instruction::Mul)
      result = probe_.add_result("$product", left, '*', right, is_signed);
    if (kind == Instruction::Add) result = probe_.add_result("$sum", left, '+', right, is_signed);
    add_part(result, "<", end);
    // An unsigned result is often used as a signed one later.
    if (!is_signed) add_part(result, "<", end / 2);
    if (is_signed && !(first.isNonNegative() && second.isNonNegative()))
      add_part(result, ">=", -end);
  }

  Instruction& instruction_;
  bool is_in_loop_;
  Draft& probe_;
};

}  // namespace

bool may_have_limits(const Instruction& instruction) {
  if (const auto* step = dyn_cast<GetElementPtrInst>(&instruction))
    return !step->hasAllConstantIndices() && step->getType()->isPointerTy();
  return arithmetic_of(instruction) || bits_kept_by(instruction) != 0 ||
         size_given_to(instruction) != nullptr;
}

bool describe_limits(Instruction& instruction, bool is_in_loop, Draft& probe) {
  Limits limits(instruction, is_in_loop, probe);
  if (const unsigned bits = bits_kept_by(instruction); bits != 0) {
    limits.add_for_narrowing(bits);
  } else if (const std::optional<Arithmetic> operation = arithmetic_of(instruction)) {
    limits.add_for_arithmetic(*operation);
  } else if (auto* step = dyn_cast<GetElementPtrInst>(&instruction)) {
    limits.add_for_indices(*step);
  } else {
    limits.add_for_size(size_given_to(instruction));
  }
  return limits.has_parts;
}

}  // namespace ijon::pass
