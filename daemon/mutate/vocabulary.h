#pragma once

#include <string_view>

#include "mutate/tokens.h"
#include "mutate/tuning.h"

namespace ijon {

// The text that a program carries in its own strings. That of an interpreter has its keywords, the
// names of its built-in functions, and often pieces of its language.
struct Vocabulary {
  // Takes the strings from a program's read-only data.
  void read(std::string_view data);

  Tokens words{tuning::most_program_strings};
  Tokens phrases{tuning::most_program_strings};   // whole strings
  Tokens keywords{tuning::most_program_strings};  // those that are one word
  Tokens printed{
      tuning::most_program_strings};  // words from its output, which `read` does not fill
};

}  // namespace ijon
