#include "pass/seeds.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstIterator.h>

#include "pass/hooks.h"

namespace ijon::pass {
namespace {

using namespace llvm;

// The last is in the names of the C++ library's generators.
bool is_named_for_seeds(const Value& value) {
  const std::string name = value.getName().lower();
  const StringRef text = name;
  return text.contains("srand") || text.contains("seed") || text.contains("_engine");
}

// Whether all that is computed from the value ends in a seed. `seen` are the values followed so
// far.
bool only_seeds(const Value& value, SmallPtrSetImpl<const Value*>& seen) {
  if (!seen.insert(&value).second) return true;
  return all_of(value.users(), [&](const User* user) {
    if (const auto* call = dyn_cast<CallBase>(user)) {
      return call->isLifetimeStartOrEnd() || is_named_for_seeds(*call->getCalledOperand());
    }
    if (const auto* store = dyn_cast<StoreInst>(user)) {
      const Value& place = *store->getPointerOperand();
      return isa<AllocaInst>(place) && only_seeds(place, seen);
    }
    return (isa<BinaryOperator>(user) || isa<CastInst>(user) || isa<LoadInst>(user)) &&
           only_seeds(*user, seen);
  });
}

}  // namespace

void hook_seeds(Module& module) {
  Function* getpid = module.getFunction("getpid");
  if (getpid == nullptr) return;
  for (User* user : getpid->users()) {
    auto* call = dyn_cast<CallInst>(user);
    SmallPtrSet<const Value*, 16> seen;
    if (call != nullptr && call->getCalledOperand() == getpid && call->getType()->isIntegerTy(32) &&
        only_seeds(*call, seen))
      pass_through_hook(*call, "ijon_seed_from_process");
  }
}

}  // namespace ijon::pass
