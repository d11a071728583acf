#include "pass/probes/fresh_memory.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "pass/tuning.h"

namespace ijon::pass {
namespace {

using namespace llvm;

// One of a size that varies is taken for a buffer, which probes do not read.
const ConstantInt* size_of_new_object(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration() || call.arg_size() == 0 ||
      call.isMustTailCall())
    return nullptr;
  const std::string_view name = callee->getName();
  const bool is_new = (name.starts_with("_Znw") || name.starts_with("_Zna")) &&
                      (name.size() == 5 || name.substr(5).starts_with("St11align_val_t") ||
                       name.substr(5) == "RKSt9nothrow_t");
  return is_new || name == "malloc" ? dyn_cast<ConstantInt>(call.getArgOperand(0)) : nullptr;
}

// Of any other variable, `Variables` sees every write.
bool is_reached_through_address(const AllocaInst& home) {
  return llvm::any_of(home.users(), [&](const User* user) {
    const auto* store = dyn_cast<StoreInst>(user);
    return store != nullptr
               ? store->getValueOperand() == &home
               : !isa<LoadInst>(user) && !cast<Instruction>(user)->isLifetimeStartOrEnd();
  });
}

// It goes past what a sanitizer removes, and keeps the allocas at the function's start together.
Instruction* place_after(Instruction& instruction) {
  Instruction* next = instruction.getNextNode();
  if (const auto* invoke = dyn_cast<InvokeInst>(&instruction)) {
    if (invoke->getNormalDest()->getSinglePredecessor() == nullptr) return nullptr;
    next = &*invoke->getNormalDest()->getFirstInsertionPt();
  }
  while (isa<AllocaInst>(next) || next->isLifetimeStartOrEnd() || next->isDebugOrPseudoInst())
    next = next->getNextNode();
  return next;
}

}  // namespace

void probe_fresh_memory(Function& function, const Variables& variables, Unit& unit) {
  LLVMContext& context = function.getContext();
  const auto add = [&](Instruction& start, Value* address, std::uint64_t bytes) {
    Instruction* before = place_after(start);
    if (before == nullptr) return;
    DISubprogram* source = function.getSubprogram();
    Value* size =
        ConstantInt::get(Type::getInt64Ty(context), std::min(bytes, tuning::most_filled_bytes));
    unit.probes.push_back({.kind = Probe::Kind::fresh,
                           .place = DILocation::get(context, source->getLine(), 0, source),
                           .before = before,
                           .operands = {address, size}});
  };
  const auto add_local = [&](Instruction& start, AllocaInst& home) {
    const auto bits = home.getAllocationSizeInBits(function.getParent()->getDataLayout());
    if (bits) add(start, &home, bits->getKnownMinValue() / 8);
  };

  SmallPtrSet<const Value*, 16> homes;
  for (const Variables::Variable& variable : variables.all()) {
    const auto* home = dyn_cast_or_null<AllocaInst>(variable.home);
    if (home != nullptr && is_reached_through_address(*home) &&
        !unit.table.members_in(variable.slice).empty())
      homes.insert(home);
  }
  SmallPtrSet<const Value*, 16> unstarted = homes;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr) continue;
    if (const ConstantInt* size = size_of_new_object(*call)) add(*call, call, size->getZExtValue());
    if (call->getIntrinsicID() != Intrinsic::lifetime_start) continue;
    Value* home = call->getArgOperand(call->arg_size() - 1)->stripPointerCasts();
    if (homes.contains(home)) add_local(*call, *cast<AllocaInst>(home));
    unstarted.erase(home);
  }
  for (Instruction& instruction : function.getEntryBlock()) {
    if (unstarted.contains(&instruction)) add_local(instruction, cast<AllocaInst>(instruction));
  }
}

}  // namespace ijon::pass
