// Turns the user's command line into the real compiler's.
#pragma once

#include "wrapper/compiler.h"
#include "wrapper/request.h"
#include "wrapper/words.h"

namespace ijon::wrapper {

// A pure function. `support_folder` holds the shim's parts and include/ijon.h. Of the
// environment, IJON_EDGES and IJON_CONTEXT count.
Words instrumented_arguments(const Request& request, const Environment& environment,
                             const Compiler& compiler, const std::string& support_folder);

}  // namespace ijon::wrapper
