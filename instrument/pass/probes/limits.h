// The values at which code breaks: a divisor of zero, an index past its array, a shift by the whole
// width, a length or an allocation that is too great, and a sum or product that overflows. Each is
// described as a condition that has to hold, so that ijond can aim at it as at a branch.
#pragma once

#include "pass/probes/draft.h"

namespace ijon::pass {

// Adds the operands and the lines C. Returns false if the instruction has no such limit, or cannot
// reach it.
bool describe_limits(llvm::Instruction& instruction, Draft& probe);
// Quick, and true for all of which that may be.
bool may_have_limits(const llvm::Instruction& instruction);

}  // namespace ijon::pass
