// Probes at the start of an object's life, on the stack or the heap. While variables are watched
// the shim fills the object with a pattern, and so knows which parts the program has not written.
#pragma once

#include "pass/probes/probe.h"
#include "pass/probes/variables.h"

namespace ijon::pass {

// The operands of each are the object's address and its size in bytes.
void probe_fresh_memory(llvm::Function& function, const Variables& variables, Unit& unit);

}  // namespace ijon::pass
