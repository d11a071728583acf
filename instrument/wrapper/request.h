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
  bool harness = false;         // -fsanitize=fuzzer, or the archive for $LIB_FUZZING_ENGINE
  bool is_32_bit = false;       // for i386
  bool is_static = false;       // -static or -static-pie
  bool has_cpp_source = false;
  bool links_cpp_library = false;       // it is ijon-c++, and no flag has taken that library away
  bool cpp_library_is_settled = false;  // by ijon-c++, or by a flag such as -nostdlib++
  bool sanitizer_runtime = false;
  bool sanitizer_bars_coverage = false;  // one that clang lets have no -fsanitize-coverage=
  bool debug_option = false;             // the user gave an option that starts with -g
  Words sources;                         // the files in C or C++, with those of -include
  Words include_folders;
  Words definitions;  // the values of -D

  [[nodiscard]] bool links() const {
    return product == Product::shared_library || product == Product::executable;
  }
};

// Response files must be expanded already.
Request read_request(const Words& arguments);

}  // namespace ijon::wrapper
