// Hooks on the calls that compare text or draw values from the input. They are added before the
// optimiser, which would inline those calls.
#pragma once

#include <llvm/IR/Module.h>

namespace ijon::pass {

// Shows CmpLog the arguments of the program's own comparing functions and of the comparisons of
// std::string and std::string_view, and the bytes that each call of FuzzedDataProvider takes.
void hook_calls(llvm::Module& module);

}  // namespace ijon::pass
