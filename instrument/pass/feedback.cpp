#include "pass/feedback.h"
#include "pass/hooks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace ijon::pass {
namespace {

using namespace llvm;

constexpr const char* done_mark = "ijon.feedback";
constexpr unsigned word_bits = 64;

bool is_counter(const Value* address) {
  const auto* global = dyn_cast<GlobalVariable>(getUnderlyingObject(address));
  return global != nullptr && global->getSection() == "__sancov_cntrs";
}

// The sum that the instruction stores in an inline counter, if it does.
BinaryOperator* increment_in(Instruction& instruction) {
  auto* store = dyn_cast<StoreInst>(&instruction);
  if (store == nullptr || !is_counter(store->getPointerOperand())) return nullptr;
  return dyn_cast<BinaryOperator>(store->getValueOperand());
}

bool calls_guard(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == "__sanitizer_cov_trace_pc_guard";
}

// With 255 as the limit, x86 would need five instructions instead of two.
void saturate(BinaryOperator& increment) {
  IRBuilder<> builder(&increment);
  Value* has_room = builder.CreateICmpULT(increment.getOperand(0), builder.getInt8(UINT8_MAX - 1));
  increment.setOperand(1, builder.CreateZExt(has_room, builder.getInt8Ty()));
}

bool lacks_hook(const CmpInst& comparison) {
  if (comparison.getMetadata("nosanitize") != nullptr) return false;
  Type* type = comparison.getOperand(0)->getType();
  if (type->isIntegerTy()) {
    const std::uint64_t bytes = divideCeil(type->getIntegerBitWidth(), 8);
    return bytes <= 2 * word_bits / 8 && (bytes > word_bits / 8 || !isPowerOf2_64(bytes));
  }
  const CmpInst::Predicate predicate = comparison.getPredicate();
  return type->isFloatingPointTy() && predicate != CmpInst::FCMP_ORD &&
         predicate != CmpInst::FCMP_UNO;
}

class Hooks {
 public:
  explicit Hooks(CmpInst& comparison)
      : builder_(&comparison), a_(comparison.getOperand(0)), b_(comparison.getOperand(1)) {
    if (isa<Constant>(a_)) std::swap(a_, b_);
  }

  void add_hooks() {
    const bool is_real = a_->getType()->isFloatingPointTy();
    if (bits_of(a_) > word_bits) {
      call("ijon_trace_wide_numbers",
           {word_of(a_, 0), word_of(a_, 1), word_of(b_, 0), word_of(b_, 1), size()});
    }
    if (!is_real) {
      if (bits_of(a_) > word_bits) return;
      return trace(isa<Constant>(b_) ? "ijon_trace_constant" : "ijon_trace_integers");
    }
    // A long double has often been read as something narrower, or as text.
    if (!a_->getType()->isFloatTy()) {
      a_ = builder_.CreateFPCast(a_, builder_.getDoubleTy());
      b_ = builder_.CreateFPCast(b_, builder_.getDoubleTy());
    }
    trace("ijon_trace_reals");
  }

 private:
  static unsigned bits_of(const Value* number) { return number->getType()->getScalarSizeInBits(); }

  Value* size() { return builder_.getInt32((bits_of(a_) + 7) / 8); }

  Value* word_of(Value* number, unsigned index) {
    Value* bits = builder_.CreateBitCast(number, builder_.getIntNTy(bits_of(number)));
    if (index > 0) bits = builder_.CreateLShr(bits, word_bits);
    return builder_.CreateZExtOrTrunc(bits, builder_.getInt64Ty());
  }

  void trace(const char* hook) { call(hook, {word_of(a_, 0), word_of(b_, 0), size()}); }

  void call(const char* name, ArrayRef<Value*> arguments) { call_hook(builder_, name, arguments); }

  IRBuilder<> builder_;
  Value* a_;
  Value* b_;
};

void complete_function(Function& function) {
  SmallVector<BinaryOperator*> increments;
  SmallVector<CmpInst*> comparisons;
  bool has_guards = false;
  for (Instruction& instruction : instructions(function)) {
    if (BinaryOperator* increment = increment_in(instruction)) increments.push_back(increment);
    auto* comparison = dyn_cast<CmpInst>(&instruction);
    if (comparison != nullptr && lacks_hook(*comparison)) comparisons.push_back(comparison);
    has_guards |= calls_guard(instruction);
  }
  if (increments.empty() && !has_guards) return remove_hook_calls(function);
  for (BinaryOperator* increment : increments) saturate(*increment);
  for (CmpInst* comparison : comparisons) Hooks(*comparison).add_hooks();
}

}  // namespace

bool has_complete_feedback(const Module& module) {
  return module.getNamedMetadata(done_mark) != nullptr;
}

void complete_feedback(Module& module) {
  for (Function& function : module) complete_function(function);
  define_hooks(module);
  module.getOrInsertNamedMetadata(done_mark);
}

}  // namespace ijon::pass
