#include "pass/hooks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/DJB.h>

namespace ijon::pass {
namespace {

using namespace llvm;

constexpr const char* hook_mark = "ijon-hook";

Function* declare(Module& module, const char* name, ArrayRef<Value*> arguments, Type* result) {
  if (Function* known = module.getFunction(name)) return known;
  SmallVector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  Function* hook = Function::createWithDefaultAttr(FunctionType::get(result, types, false),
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
  builder.CreateCall(declare(*function.getParent(), name, arguments, builder.getVoidTy()),
                     arguments);
}

void pass_through_hook(Instruction& result, const char* name) {
  IRBuilder<> builder(result.getNextNode());
  builder.SetCurrentDebugLocation(result.getDebugLoc());
  Value* const argument = &result;
  CallInst* call =
      builder.CreateCall(declare(*result.getModule(), name, argument, result.getType()), argument);
  result.replaceAllUsesWith(call);
  call->setArgOperand(0, argument);
}

void remove_hook_calls(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->hasFnAttr(hook_mark) && call->use_empty()) call->eraseFromParent();
  }
}

void define_hooks(Module& module) {
  for (Function& hook : module) {
    if (!hook.hasFnAttribute(hook_mark) || !hook.isDeclaration()) continue;
    hook.setLinkage(GlobalValue::WeakAnyLinkage);
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &hook));
    hook.getReturnType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(hook.getArg(0));
  }
}

std::uint32_t number_of_place(const Function& function, std::size_t index) {
  constexpr std::uint32_t scrambler = 0x9e3779b1U;
  const std::uint32_t number =
      (djbHash(function.getName()) * scrambler + static_cast<std::uint32_t>(index)) * scrambler;
  return number ^ number >> 16;
}

}  // namespace ijon::pass
