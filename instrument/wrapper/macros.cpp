#include "wrapper/macros.h"

namespace ijon::wrapper {
namespace {

// An expression that declares a function of the shim and calls it, so that no header is needed.
// The __asm__ label gives the symbol's name, which C++ would otherwise mangle.
std::string shim_call(const std::string& result, const std::string& function,
                      const std::string& parameters, const std::string& values) {
  return "(__extension__({ extern " + result + " __" + function + "(" + parameters +
         ") __asm__(\"" + function + "\"); __" + function + "(" + values + "); }))";
}

std::string shim_call(const std::string& function) {
  return shim_call("void", function, "void", "");
}

// Ends a macro that stands for declarations. Programs write such a macro with or without a
// semicolon, and at file scope -pedantic would warn of one that follows no declaration.
std::string allowing_semicolon(Family family) {
  return family == Family::clang ? R"(_Pragma("clang diagnostic ignored \"-Wextra-semi\""))"
                                 : R"(_Pragma("GCC diagnostic ignored \"-Wpedantic\""))";
}

// After __AFL_COVERAGE(), a program may also call the functions behind the macros.
std::string coverage_declarations() {
  std::string text;
  for (const char* action : {"on", "off", "discard", "skip"}) {
    const std::string function = std::string("__afl_coverage_") + action;
    text.append("extern void ").append(function).append("(void) __asm__(\"");
    text.append(function).append("\"); ");
  }
  return text;
}

}  // namespace

Words macro_flags(Family family) {
  const std::string end = allowing_semicolon(family);
  return {
      "-DIJON_COMPILER=1",
      "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION=1",
      "-D__AFL_HAVE_MANUAL_CONTROL=1",
      "-D__AFL_FUZZ_INIT()=" + end,
      "-D__AFL_INIT()=" + shim_call("ijon_afl_init"),
      "-D__AFL_LOOP(count)=" + shim_call("int", "ijon_afl_loop", "unsigned", "count"),
      "-D__AFL_FUZZ_TESTCASE_BUF=" + shim_call("unsigned char*", "ijon_afl_buffer", "void", ""),
      "-D__AFL_FUZZ_TESTCASE_LEN=" + shim_call("unsigned", "ijon_afl_length", "void", ""),

      "-D__AFL_COVERAGE()=" + coverage_declarations() + end,
      "-D__AFL_COVERAGE_START_OFF()=extern int __afl_selective_coverage_start_off; "
      "int __afl_selective_coverage_start_off = 1; " +
          end,
      "-D__AFL_COVERAGE_ON()=" + shim_call("__afl_coverage_on"),
      "-D__AFL_COVERAGE_OFF()=" + shim_call("__afl_coverage_off"),
      "-D__AFL_COVERAGE_DISCARD()=" + shim_call("__afl_coverage_discard"),
      "-D__AFL_COVERAGE_SKIP()=" + shim_call("__afl_coverage_skip"),

      // As under AFL++, these three are whole statements, and need no semicolon after them.
      "-D__AFL_LEAK_CHECK()={ " + shim_call("ijon_afl_leak_check") + "; }",
      "-D__AFL_LSAN_OFF()=" + shim_call("ijon_afl_leaks_off") + ";",
      "-D__AFL_LSAN_ON()=" + shim_call("ijon_afl_leaks_on") + ";",
  };
}

}  // namespace ijon::wrapper
