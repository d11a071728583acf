// Feedback for comparisons that have no branch of their own, and so no edge.
#pragma once

#include <llvm/IR/Module.h>

namespace ijon::pass {

// Reports the outcome of each test for equality whose result is only kept for later, and of each
// part of a condition such as `(a > 1) & (b < 2)`. It runs after the optimiser and before the
// sanitizers, whose own conditions are of no interest.
void hook_outcomes(llvm::Module& module);

}  // namespace ijon::pass
