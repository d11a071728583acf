// ijon-cc and ijon-c++: become the real compiler, with instrumentation and the shim added.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "wrapper/command.h"
#include "wrapper/compiler.h"
#include "wrapper/compiler_cache.h"
#include "wrapper/daemon_path.h"
#include "wrapper/first_ijon.h"
#include "wrapper/link.h"
#include "wrapper/memory_file.h"
#include "wrapper/plugin.h"
#include "wrapper/response_file.h"
#include "wrapper/version_script.h"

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

bool asks_for_own_file(const std::string& word) {
  return word.find("-print-file-name=libijon-") != std::string::npos;
}

// Adds to the request what depends on the contents of files: of the sources, of a version script,
// and of the support folder.
Request completed(Request request, const Environment& environment, const std::string& folder) {
  if (request.product == Product::answer) {
    // The compiler also searches the folder of -B for the file that this flag names.
    if (std::ranges::any_of(request.arguments, asks_for_own_file)) {
      request.arguments.push_back("-B" + folder);
    }
    return request;
  }
  request.links_cpp_library = language == Language::cpp && !request.cpp_library_is_settled;
  request.cpp_library_is_settled |= language == Language::cpp;
  if (request.links() && request.is_32_bit &&
      !fs::exists(shim_part(request, folder, "ijon-shim", ".o"))) {
    throw std::runtime_error(
        "this ijon was built without its 32-bit shim; install the 32-bit C library (on Debian, "
        "g++-multilib), then configure and build ijon again");
  }
  if (request.product == Product::executable) {
    request.arguments = with_shim_in_version_script(request.arguments, folder + "/exports.list");
  }
  append(request.arguments, path_to_daemon(request));
  // These go first, so that the user's -U_USE_IJON overrules them.
  const Words flags = first_ijon_flags(request, environment, folder);
  request.arguments.insert(request.arguments.begin(), flags.begin(), flags.end());
  return request;
}

[[noreturn]] void become_compiler(const Words& given) {
  const Environment environment = read_environment();
  const Compiler compiler = find_compiler(language, environment);
  const Words expanded = expand_response_files(given);
  const std::string folder = find_support_folder();
  const Request request = completed(read_request(expanded), environment, folder);
  Words arguments = plugin_flags(request, environment, compiler, folder);
  append(arguments, instrumented_arguments(request, environment, compiler, folder));
  Words command = compiler.command;
  append(command, arguments);
  append(arguments, compiler_cache_flags(request, environment, command, folder));
  // What came in a response file may be too long for a command line.
  if (expanded != given) arguments = {"@" + as_memory_file(format_response_file(arguments))};

  command = compiler.command;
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
