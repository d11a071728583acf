// Chooses the real compiler behind a wrapper.
#pragma once

#include "wrapper/words.h"

namespace ijon::wrapper {

enum class Language { c, cpp };
enum class Family { clang, gcc };

struct Compiler {
  Words command;  // may be several words, as in "ccache clang"
  Family family = Family::clang;
  int version = 0;  // the major one
};

// The compiler named by IJON_CC or IJON_CXX. Without those it is `clang` or, where that is missing
// or older than 16, the newest `clang-N` on PATH. A compiler is run to learn what it is only if its
// file name does not tell.
Compiler find_compiler(Language language, const Environment& environment);

}  // namespace ijon::wrapper
