#include "pass/varied/calls.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <string_view>

#include "protocol/choices.h"

namespace ijon::pass {

using namespace llvm;

bool is_standard(const DIFile* file) {
  const StringRef name = file == nullptr ? "" : file->getFilename();
  return file == nullptr || name.contains("include/c++/") || name.contains("-gnu/bits/") ||
         name.contains("-gnu/c++/");
}

const DILocation* own_place(const Instruction& instruction) {
  const DILocation* place = instruction.getDebugLoc().get();
  while (place != nullptr && is_standard(place->getFile())) place = place->getInlinedAt();
  return place;
}

bool is_varied(const Function& function) {
  const std::string_view name = function.getName();
  return name.starts_with("_Znw") || name.starts_with("_Zna") ||
         StringRef(" " IJON_VARIED_FUNCTIONS " ").contains(" " + std::string(name) + " ");
}

std::vector<CallBase*> calls_in(Function& function) {
  std::vector<CallBase*> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr || isa<IntrinsicInst>(call) || call->isInlineAsm() ||
        call->isMustTailCall())
      continue;
    const std::string_view name = call->getCalledOperand()->getName();
    if (!name.starts_with("__") && !name.starts_with("ijon_")) calls.push_back(call);
  }
  return calls;
}

GlobalVariable* define_for_shim(Module& module, const char* name, unsigned bits) {
  Type* const type = Type::getIntNTy(module.getContext(), bits);
  auto* global = cast<GlobalVariable>(module.getOrInsertGlobal(name, type));
  global->setLinkage(GlobalValue::WeakAnyLinkage);
  global->setInitializer(ConstantInt::get(type, 0));
  return global;
}

}  // namespace ijon::pass
