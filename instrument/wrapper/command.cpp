#include "wrapper/command.h"

#include <stdexcept>

#include "wrapper/link.h"
#include "wrapper/macros.h"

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

// The same as -fsanitize-coverage=, given straight to clang's front end. Type 3 is edges.
Words coverage_past_the_driver(const std::string& features) {
  Words flags{"-Xclang", "-fsanitize-coverage-type=3"};
  for (const auto& feature : split(features, ',')) {
    append(flags, {"-Xclang", "-fsanitize-coverage-" + feature});
  }
  return flags;
}

Words coverage_flags(const Request& request, const Compiler& compiler,
                     Instrumentation instrumentation) {
  const bool clang = compiler.family == Family::clang;
  std::string features = "trace-pc,trace-cmp";
  if (clang) {
    features = instrumentation.calls ? "trace-pc-guard" : "inline-8bit-counters";
    features += ",pc-table,indirect-calls,stack-depth,trace-cmp";
    if (compiler.version >= first_clang_with_control_flow) features += ",control-flow";
  }
  Words flags{"-fsanitize-coverage=" + features};
  if (clang && request.sanitizer_bars_coverage) flags = coverage_past_the_driver(features);
  // This keeps the optimiser from merging branches, which would hide their edges. It goes through
  // -Xclang because clang's driver, given the same flag, would choose the hooks itself.
  if (clang) flags.insert(flags.end(), {"-Xclang", "-fsanitize=fuzzer-no-link"});
  // Two checks that end in the same call are two faults. For clang, the plugin keeps them apart.
  if (!clang) append(flags, {"-fno-crossjumping", "-fno-tree-tail-merge"});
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

Words instrumented_arguments(const Request& request, const Environment& environment,
                             const Compiler& compiler, const std::string& support_folder) {
  const Instrumentation instrumentation = read_instrumentation(environment);
  if (request.product == Product::answer) return request.arguments;

  // These go before the user's flags, which can then overrule them.
  Words defaults = macro_flags(compiler.family);
  if (!request.only_assembler) {
    append(defaults, coverage_flags(request, compiler, instrumentation));
    if (!request.debug_option) defaults.emplace_back("-g");
  }
  // The coverage flag alone would link UBSan's runtime, which turns a SIGSEGV into exit status 1.
  if (compiler.family == Family::clang && !request.sanitizer_runtime) {
    defaults.emplace_back("-fno-sanitize-link-runtime");
  }

  Words result = unless_unused(compiler, defaults);
  append(result, first_link_inputs(request, support_folder));
  append(result, request.arguments);
  // Searched after all of the user's folders, and before the system's.
  append(result, unless_unused(compiler, {"-isystem", support_folder + "/include"}));
  append(result, last_link_inputs(request, compiler.family, support_folder));
  return result;
}

}  // namespace ijon::wrapper
