#include "wrapper/command.h"

#include <stdexcept>

#include "wrapper/request.h"

namespace ijon::wrapper {
namespace {

constexpr int first_clang_with_control_flow = 16;

struct Instrumentation {
  bool calls = false;    // a call per edge, in place of an inline counter
  bool context = false;  // calling-context coverage
};

Instrumentation read_instrumentation(const Environment& environment) {
  const std::string edges = variable(environment, "IJON_EDGES");
  const std::string context = variable(environment, "IJON_CONTEXT");
  if (!edges.empty() && edges != "inline" && edges != "calls") {
    throw std::runtime_error("IJON_EDGES is \"" + edges + "\"; set it to inline or to calls");
  }
  if (!context.empty() && context != "0" && context != "1") {
    throw std::runtime_error("IJON_CONTEXT is \"" + context + "\"; set it to 1 or to 0");
  }
  if (context == "1" && edges == "inline") {
    throw std::runtime_error("IJON_CONTEXT=1 needs a call per edge; unset IJON_EDGES=inline");
  }
  return {.calls = edges == "calls" || context == "1", .context = context == "1"};
}

Words coverage_flags(const Compiler& compiler, Instrumentation instrumentation) {
  const bool clang = compiler.family == Family::clang;
  std::string features = "trace-pc,trace-cmp";
  if (clang) {
    features = instrumentation.calls ? "trace-pc-guard" : "inline-8bit-counters";
    features += ",pc-table,trace-cmp";
    if (compiler.version >= first_clang_with_control_flow) features += ",control-flow";
  }
  Words flags{"-fsanitize-coverage=" + features};
  // This keeps the optimiser from merging branches, which would hide their edges. It goes through
  // -Xclang because clang's driver, given the same flag, would also add hooks that we do not use.
  if (clang) flags.insert(flags.end(), {"-Xclang", "-fsanitize=fuzzer-no-link"});
  if (instrumentation.context) {
    flags.emplace_back(clang ? "-finstrument-functions-after-inlining" : "-finstrument-functions");
  }
  // The shim sees these comparisons only if the compiler does not replace the calls by inline code.
  for (const char* function : {"bcmp", "memcmp", "memmem", "strcmp", "strncmp", "strcasecmp",
                               "strncasecmp", "strstr", "strcasestr"}) {
    flags.push_back(std::string("-fno-builtin-") + function);
  }
  return flags;
}

// An expression that declares a function of the shim and calls it, so that no header is needed.
// The __asm__ label gives the symbol's name, which C++ would otherwise mangle.
std::string shim_call(const std::string& result, const std::string& function,
                      const std::string& parameters, const std::string& values) {
  return "(__extension__({ extern " + result + " __" + function + "(" + parameters +
         ") __asm__(\"" + function + "\"); __" + function + "(" + values + "); }))";
}

Words macro_flags() {
  return {
      "-DIJON_COMPILER=1",
      "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION=1",
      "-D__AFL_HAVE_MANUAL_CONTROL=1",
      // Our macros need no declarations, so this one could be empty. But -pedantic would then warn
      // of the lone semicolon in `__AFL_FUZZ_INIT();`, and __extension__ prevents that.
      "-D__AFL_FUZZ_INIT()=__extension__",
      "-D__AFL_INIT()=" + shim_call("void", "ijon_afl_init", "void", ""),
      "-D__AFL_LOOP(count)=" + shim_call("int", "ijon_afl_loop", "unsigned", "count"),
      "-D__AFL_FUZZ_TESTCASE_BUF=" + shim_call("unsigned char*", "ijon_afl_buffer", "void", ""),
      "-D__AFL_FUZZ_TESTCASE_LEN=" + shim_call("unsigned", "ijon_afl_length", "void", ""),
  };
}

// Passes words to the linker, in their place among the inputs. A bare file name would be compiled
// as source after the user's `-x c`, and -Wl would split a path at its commas.
Words for_linker(const Words& words) {
  Words flags;
  for (const auto& word : words) append(flags, {"-Xlinker", word});
  return flags;
}

// Links every object of an archive. A linker normally takes only those that define a missing
// symbol, and a sanitizer's runtime has weak definitions of our hooks, so none would be missing.
Words whole_archive(const std::string& file) {
  return for_linker({"--whole-archive", file, "--no-whole-archive"});
}

Words last_link_inputs(const Request& request, const std::string& folder) {
  if (request.product == Product::shared_library)
    return whole_archive(folder + "/libijon-library.a");
  Words flags;
  if (request.harness) {
    append(flags, for_linker({"--wrap=main"}));
    append(flags, whole_archive(folder + "/libijon-harness.a"));
  }
  append(flags, for_linker({folder + "/libijon-deferred.a"}));
  append(flags, whole_archive(folder + "/libijon-shim.a"));
  append(flags, for_linker({"--dynamic-list=" + folder + "/exports.list"}));
  append(flags, {"-ldl", "-lpthread"});
  // libFuzzer brings the maths library along, and harnesses have come to rely on that.
  if (request.harness) flags.emplace_back("-lm");
  return flags;
}

// Marks flags that a step may leave unused, such as -D when it only links. clang would warn of
// each, which -Werror makes fatal. gcc does not warn.
Words unless_unused(const Compiler& compiler, Words flags) {
  if (compiler.family == Family::clang) {
    flags.insert(flags.begin(), "--start-no-unused-arguments");
    flags.emplace_back("--end-no-unused-arguments");
  }
  return flags;
}

}  // namespace

Words instrumented_arguments(const Words& arguments, const Environment& environment,
                             const Compiler& compiler, const std::string& support_folder) {
  const Instrumentation instrumentation = read_instrumentation(environment);
  const Request request = read_request(arguments);
  if (request.product == Product::answer) return request.arguments;
  const bool links = request.product != Product::unlinked;

  // These go before the user's flags, which can then overrule them.
  Words defaults = macro_flags();
  if (!request.only_assembler) {
    append(defaults, coverage_flags(compiler, instrumentation));
    if (!request.debug_option) defaults.emplace_back("-g");
  }
  // The coverage flag alone would link UBSan's runtime, which turns a SIGSEGV into exit status 1.
  if (compiler.family == Family::clang && !request.sanitizer_runtime) {
    defaults.emplace_back("-fno-sanitize-link-runtime");
  }

  Words result = unless_unused(compiler, defaults);
  if (links) append(result, whole_archive(support_folder + "/libijon-fence.a"));
  append(result, request.arguments);
  // Searched after all of the user's folders, and before the system's.
  append(result, unless_unused(compiler, {"-isystem", support_folder + "/include"}));
  if (links) append(result, last_link_inputs(request, support_folder));
  return result;
}

}  // namespace ijon::wrapper
