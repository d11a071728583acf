// Mends two blind spots of clang's own instrumentation, in the functions that it has instrumented.
#pragma once

#include <llvm/IR/Module.h>

namespace ijon::pass {

// Makes each inline counter stop at 254, so that 256 hits do not read as none. Adds a hook to the
// comparisons that got none: of floating-point numbers, and of integers with unusual widths.
// Other functions lose the hooks that they have got earlier.
void complete_feedback(llvm::Module& module);

// True for bitcode that is compiled a second time.
[[nodiscard]] bool has_complete_feedback(const llvm::Module& module);

}  // namespace ijon::pass
