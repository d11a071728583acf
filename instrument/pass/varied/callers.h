// Tells the shim which calls are the harness's, or ours, so that --vary never makes those fail.
//
// The harness's file is the one with LLVMFuzzerTestOneInput, or with typed tests. A template of the
// C++ library works for whoever has called it. protocol/choices.h has the values that are stored.
#pragma once

#include <llvm/IR/Module.h>

namespace ijon::pass {

// It must come after the optimiser and the sanitizers, which then never see its stores. It adds no
// block.
void mark_callers(llvm::Module& module);

}  // namespace ijon::pass
