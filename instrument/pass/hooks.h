// Calls of the shim's hooks, which are in shim/feedback/hooks.c.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstdint>

namespace ijon::pass {

// Adds a call at the builder's position. The optimiser may assume that the hook changes none of the
// program's memory.
void call_hook(llvm::IRBuilder<>& builder, const char* name,
               llvm::ArrayRef<llvm::Value*> arguments);

// Gives the result to a hook, whose own result takes its place.
void pass_through_hook(llvm::Instruction& result, const char* name);

// For a function that has turned out to get no coverage.
void remove_hook_calls(llvm::Function& function);

// Gives each hook that is called a weak body that changes nothing, so that the object also links
// without the shim. It must come after the sanitizers, which would instrument those bodies.
void define_hooks(llvm::Module& module);

// Tells the nth of some places in a function from all others. It is the same in every build.
[[nodiscard]] std::uint32_t number_of_place(const llvm::Function& function, std::size_t index);

}  // namespace ijon::pass
