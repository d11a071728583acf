// Keeps `ccache ijon-cc` from giving an object that was built under other settings.
//
// ccache knows only the command line that it was given. It does not know that IJON_CC, IJON_EDGES
// and their kin change the real one, or that another clang or plugin has been installed since.
#pragma once

#include "wrapper/request.h"

namespace ijon::wrapper {

// Flags that write a fingerprint of `command`, the real compiler's, into the preprocessed source,
// and have ccache always go by that source. None unless ccache has started this wrapper.
Words compiler_cache_flags(const Request& request, const Environment& environment,
                           const Words& command, const std::string& support_folder);

}  // namespace ijon::wrapper
