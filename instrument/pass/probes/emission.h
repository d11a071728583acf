// Adds a unit to its module: the code of each probe, the table, and a constructor that shows both
// to the shim. protocol/probes.h describes what they do at run time.
#pragma once

#include <llvm/IR/Module.h>

#include "pass/probes/probe.h"

namespace ijon::pass {

void emit_unit(llvm::Module& module, Unit& unit);

}  // namespace ijon::pass
