// Mends two blind spots of clang's own instrumentation, in the functions that it has instrumented.
#pragma once

#include <llvm/IR/Module.h>

namespace ijon::pass {

// Makes each inline counter stop at 254, so that 256 hits do not read as none. Adds a hook to the
// comparisons that got none: of floating-point numbers, and of integers with unusual widths.
// Returns whether it changed anything.
bool complete_feedback(llvm::Module& module);

}  // namespace ijon::pass
