// The macros that the wrappers define for every source: ijon's own, and those of AFL++.
#pragma once

#include "wrapper/compiler.h"
#include "wrapper/words.h"

namespace ijon::wrapper {

// A -D flag for each macro.
Words macro_flags(Family family);

}  // namespace ijon::wrapper
