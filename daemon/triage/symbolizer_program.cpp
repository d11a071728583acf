#include "triage/symbolizer_program.h"

#include <unistd.h>

#include <cstdlib>
#include <optional>

#include "execute/errors.h"
#include "execute/launcher.h"
#include "support/error.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

constexpr int newest_version = 30;
constexpr int oldest_version = 14;

std::optional<fs::path> runnable(const std::string& name) {
  try {
    return find_program({.arguments = {name}});
  } catch (const TargetUnusable&) {
    return std::nullopt;
  }
}

// The sanitizers also accept addr2line there, whose answers we cannot read.
std::optional<std::string> chosen_name() {
  const char* chosen = ::secure_getenv("ASAN_SYMBOLIZER_PATH");
  if (chosen == nullptr || *chosen == '\0' || fs::path(chosen).native().ends_with("addr2line")) {
    return std::nullopt;
  }
  return chosen;
}

}  // namespace

fs::path find_symbolizer() {
  if (const std::optional<std::string> name = chosen_name()) {
    if (const auto program = runnable(*name)) return *program;
    throw Failure{"ASAN_SYMBOLIZER_PATH names " + *name +
                  ", which cannot be run; correct or unset it"};
  }
  // An older one may not read a newer compiler's debug information.
  for (int version = newest_version; version >= oldest_version; version--) {
    if (const auto program = runnable("llvm-symbolizer-" + std::to_string(version)))
      return *program;
  }
  if (const auto program = runnable("llvm-symbolizer")) return *program;
  throw Failure{
      "llvm-symbolizer is not on PATH; install it (Debian has it in llvm-19), or name it in "
      "ASAN_SYMBOLIZER_PATH"};
}

bool has_symbolizer() {
  try {
    return !find_symbolizer().empty();
  } catch (const Failure&) {
    return false;
  }
}

// It may need LD_LIBRARY_PATH to start, or be a script. But its options would change the form of
// its answers, and a server of debug information could keep it waiting for minutes.
std::vector<std::string> symbolizer_environment() {
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; entry++) {
    const std::string_view text = *entry;
    if (!text.starts_with("LLVM_SYMBOLIZER_OPTS=") && !text.starts_with("DEBUGINFOD_URLS=")) {
      environment.emplace_back(text);
    }
  }
  return environment;
}

}  // namespace ijon
