// Chooses the places in a module that are likely to show the program's state. It changes no code.
#pragma once

#include <llvm/IR/Module.h>

#include "pass/probes/probe.h"

namespace ijon::pass {

// Whether the debug information describes variables, as that of -gline-tables-only does not.
bool has_variables(const llvm::Module& module);

void place_probes(llvm::Module& module, Unit& unit);

}  // namespace ijon::pass
