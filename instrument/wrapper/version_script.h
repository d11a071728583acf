// A program's version script can hide every symbol that it does not name. The program's libraries
// would then not find the shim, and give no feedback. So the linker gets a copy of the script that
// names the shim's symbols too.
#pragma once

#include "wrapper/words.h"

namespace ijon::wrapper {

// Adds `symbols`, such as "a; b*;", to the global ones of the script's first version.
std::string with_global_symbols(std::string_view script, std::string_view symbols);

// Replaces the first version script among a program's link arguments by a copy in memory, to which
// the symbols of the dynamic list in the file `exports` are added.
Words with_shim_in_version_script(Words arguments, const std::string& exports);

}  // namespace ijon::wrapper
