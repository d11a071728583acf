// The values at which code breaks: a divisor of zero, an index past its array, a shift by the whole
// width, a length or an allocation that is too great, a sum or product that overflows, a
// difference below zero, and a number that loses bits. Each is described as a condition that has to
// hold, so that ijond can aim at the nearest value at which it does not.
#pragma once

#include "pass/probes/draft.h"

namespace ijon::pass {

// Adds the operands and the lines C. Returns false if the instruction has no such limit, or cannot
// reach it.
bool describe_limits(llvm::Instruction& instruction, bool is_in_loop, Draft& probe);
// Quick, and true for all of which that may be.
bool may_have_limits(const llvm::Instruction& instruction);

}  // namespace ijon::pass
