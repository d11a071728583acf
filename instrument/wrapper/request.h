// Reads a compiler command line, as far as the wrappers need to understand it.
#pragma once

#include "wrapper/words.h"

namespace ijon::wrapper {

enum class Product {
  answer,    // a probe such as --version, or no input at all
  unlinked,  // an object, assembler or preprocessed text, a precompiled header, a partial link
  shared_library,
  executable,
};

struct Request {
  Words arguments;  // the user's, without the instrumentation flags that the wrappers replace
  Product product = Product::answer;
  bool only_assembler = false;  // every input is an assembler file
  bool harness = false;         // -fsanitize=fuzzer
  bool sanitizer_runtime = false;
  bool debug_option = false;  // the user gave an option that starts with -g
};

// Response files must be expanded already.
Request read_request(const Words& arguments);

}  // namespace ijon::wrapper
