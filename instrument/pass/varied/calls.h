// The calls that --vary can make fail, and where in the source they are.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace ijon::pass {

// Of the C and C++ libraries' headers, or unknown.
[[nodiscard]] bool is_standard(const llvm::DIFile* file);

// The innermost of its inlined places that is not in such a header, or null.
[[nodiscard]] const llvm::DILocation* own_place(const llvm::Instruction& instruction);

[[nodiscard]] bool is_varied(const llvm::Function& function);

// Without those that the sanitizers and the hooks make, which lead to no varied call.
[[nodiscard]] std::vector<llvm::CallBase*> calls_in(llvm::Function& function);

// A variable that the shim reads. It is weak and zero, so that the object also links without the
// shim.
llvm::GlobalVariable* define_for_shim(llvm::Module& module, const char* name, unsigned bits);

}  // namespace ijon::pass
