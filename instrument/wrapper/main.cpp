// ijon-cc and ijon-c++: become the real compiler, with instrumentation and the shim added.
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "wrapper/command.h"
#include "wrapper/compiler.h"
#include "wrapper/response_file.h"

namespace ijon::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr Language language = Language::IJON_LANGUAGE;

Environment read_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto sign = text.find('=');
    environment.emplace(text.substr(0, sign), text.substr(sign + 1));
  }
  return environment;
}

// Finds the folder with the shim and ijon.h. It is sought relative to this program, so that an
// installation can be moved.
fs::path find_support_folder() {
  const fs::path here = fs::canonical("/proc/self/exe").parent_path();
  const fs::path in_build_tree = here.parent_path() / "shim";
  const fs::path installed =
      (here / fs::path(IJON_SUPPORT_FOLDER).lexically_relative(IJON_BIN_FOLDER)).lexically_normal();
  for (const auto& folder : {in_build_tree, installed}) {
    if (fs::exists(folder / "include/ijon.h")) return folder;
  }
  throw std::runtime_error("ijon.h and the shim are not in " + installed.string() +
                           "; install ijon again, or link to this program rather than copy it");
}

// Writes the arguments to a response file, and returns the `@FILE` argument for it. The file lives
// in memory, so nobody has to remove it.
std::string as_response_file(const Words& arguments) {
  const std::string text = format_response_file(arguments);
  const int file = ::memfd_create("ijon-arguments", 0);
  if (file < 0 || ::write(file, text.data(), text.size()) != static_cast<ssize_t>(text.size())) {
    throw std::system_error(errno, std::generic_category(), "cannot write a response file");
  }
  return "@/proc/self/fd/" + std::to_string(file);
}

[[noreturn]] void become_compiler(const Words& given) {
  const Environment environment = read_environment();
  const Compiler compiler = find_compiler(language, environment);
  const Words expanded = expand_response_files(given);
  Words arguments = instrumented_arguments(expanded, environment, compiler, find_support_folder());
  // What came in a response file may be too long for a command line.
  if (expanded != given) arguments = {as_response_file(arguments)};

  Words command = compiler.command;
  append(command, arguments);
  std::vector<char*> pointers;
  for (auto& word : command) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  ::execv(pointers[0], pointers.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + command[0]);
}

}  // namespace
}  // namespace ijon::wrapper

int main(int count, char** arguments) {
  try {
    ijon::wrapper::become_compiler({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    return 1;
  }
}
