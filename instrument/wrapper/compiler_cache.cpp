#include "wrapper/compiler_cache.h"

#include <algorithm>
#include <filesystem>

namespace ijon::wrapper {
namespace {

std::string time_of(const std::string& file) {
  std::error_code missing;
  return std::to_string(std::filesystem::last_write_time(file, missing).time_since_epoch().count());
}

}  // namespace

Words compiler_cache_flags(const Request& request, const Environment& environment,
                           const Words& command, const std::string& support_folder) {
  // ccache sets this for the compiler, so that a second ccache behind it does nothing.
  if (!environment.contains("CCACHE_DISABLE") || request.product != Product::unlinked ||
      request.only_assembler) {
    return {};
  }
  std::string facts = time_of(command.front());
  for (const std::string& word : command) {
    // ccache has the user's words already, and varies some, such as the name of the output.
    if (std::ranges::count(request.arguments, word) == 0) facts += " " + word;
    if (word.starts_with("-fplugin=")) facts += time_of(word.substr(word.find('=') + 1));
  }
  return {"-DIJON_FINGERPRINT_=\"ijon " + std::to_string(std::hash<std::string>{}(facts)) + "\"",
          "-include", support_folder + "/fingerprint.h"};
}

}  // namespace ijon::wrapper
