// A process id differs from run to run, and most programs need the real one. But some ask for it
// only to seed their random numbers, and those can be given the same one every time.
#pragma once

#include <llvm/IR/Module.h>

namespace ijon::pass {

// Passes the result of each such call of getpid through a hook. It must come before the optimiser,
// which would inline the functions by whose names a seed is known.
void hook_seeds(llvm::Module& module);

}  // namespace ijon::pass
