// Programs written for the first IJON keep their annotations behind `#ifdef _USE_IJON` and include
// no header, since that fuzzer's compiler defined the macro and included its header everywhere. The
// wrappers do so only for sources that ask for it, because a forced header could clash with the
// names or the precompiled headers of any other program.
#pragma once

#include "wrapper/request.h"
#include "wrapper/words.h"

namespace ijon::wrapper {

// The flags that define _USE_IJON and include ijon.h, if the macro is named by the command line, by
// a source, or by a header that a source includes from its own folder or from one that a flag or a
// variable such as CPATH names. Otherwise none.
Words first_ijon_flags(const Request& request, const Environment& environment,
                       const std::string& support_folder);

}  // namespace ijon::wrapper
