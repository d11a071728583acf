#include "pass/hooks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/DJB.h>

namespace ijon::pass {
namespace {

using namespace llvm;

constexpr const char* hook_mark = "ijon-hook";

Function* declare(Module& module, const char* name, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  Function* hook = Function::createWithDefaultAttr(
      FunctionType::get(Type::getVoidTy(module.getContext()), types, false),
      GlobalValue::ExternalLinkage, 0, name, &module);
  hook->addFnAttr(hook_mark);
  hook->setVisibility(GlobalValue::HiddenVisibility);
  hook->setDoesNotThrow();
  hook->setWillReturn();
  hook->setOnlyAccessesInaccessibleMemOrArgMem();
  for (Argument& parameter : hook->args()) {
    if (parameter.getType()->isPointerTy()) parameter.addAttr(Attribute::ReadOnly);
  }
  return hook;
}

}  // namespace

void call_hook(IRBuilder<>& builder, const char* name, ArrayRef<Value*> arguments) {
  Function& function = *builder.GetInsertBlock()->getParent();
  // A call in a function with debug information needs a place.
  if (DISubprogram* scope = function.getSubprogram();
      scope != nullptr && !builder.getCurrentDebugLocation()) {
    builder.SetCurrentDebugLocation(DILocation::get(scope->getContext(), 0, 0, scope));
  }
  Module& module = *function.getParent();
  Function* hook = module.getFunction(name);
  builder.CreateCall(hook != nullptr ? hook : declare(module, name, arguments), arguments);
}

void remove_hook_calls(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->hasFnAttr(hook_mark)) call->eraseFromParent();
  }
}

void define_hooks(Module& module) {
  for (Function& hook : module) {
    if (!hook.hasFnAttribute(hook_mark) || !hook.isDeclaration()) continue;
    hook.setLinkage(GlobalValue::WeakAnyLinkage);
    IRBuilder<>(BasicBlock::Create(module.getContext(), "", &hook)).CreateRetVoid();
  }
}

std::uint32_t number_of_place(const Function& function, std::size_t index) {
  constexpr std::uint32_t scrambler = 0x9e3779b1U;
  const std::uint32_t number =
      (djbHash(function.getName()) * scrambler + static_cast<std::uint32_t>(index)) * scrambler;
  return number ^ number >> 16;
}

}  // namespace ijon::pass
