// Has clang load the pass that adds probes. See instrument/pass/.
#pragma once

#include "wrapper/compiler.h"
#include "wrapper/request.h"
#include "wrapper/words.h"

namespace ijon::wrapper {

// None with gcc, with IJON_PROBES=0, or if the support folder has no plugin for this clang. The
// daemon tells the user what that means; a line from each compiler run would only be noise.
Words plugin_flags(const Request& request, const Environment& environment, const Compiler& compiler,
                   const std::string& support_folder);

}  // namespace ijon::wrapper
