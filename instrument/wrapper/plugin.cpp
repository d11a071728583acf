#include "wrapper/plugin.h"

#include <filesystem>
#include <stdexcept>

namespace ijon::wrapper {

Words plugin_flags(const Request& request, const Environment& environment, const Compiler& compiler,
                   const std::string& support_folder) {
  const std::string setting = variable(environment, "IJON_PROBES");
  if (!setting.empty() && setting != "0" && setting != "1") {
    throw std::runtime_error("IJON_PROBES is \"" + setting + "\"; set it to 1 or to 0");
  }
  const std::string plugin =
      support_folder + "/ijon-pass-" + std::to_string(compiler.version) + ".so";
  if (setting == "0" || request.product == Product::answer || request.only_assembler ||
      compiler.family != Family::clang || !std::filesystem::exists(plugin)) {
    return {};
  }
  // Through -Xclang, so that the driver does not hand it to the linker for LTO too.
  return {"--start-no-unused-arguments", "-Xclang", "-fpass-plugin=" + plugin, "-fplugin=" + plugin,
          "--end-no-unused-arguments"};
}

}  // namespace ijon::wrapper
