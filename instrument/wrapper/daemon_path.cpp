#include "wrapper/daemon_path.h"

#include <filesystem>

namespace ijon::wrapper {
namespace {

namespace fs = std::filesystem;

fs::path find_daemon_folder() {
  const fs::path here = fs::canonical("/proc/self/exe").parent_path();
  const fs::path in_build_tree = here.parent_path().parent_path() / "daemon";
  return fs::exists(here / "ijond") ? here : in_build_tree;
}

}  // namespace

Words path_to_daemon(const Request& request) {
  if (!request.harness || request.product != Product::executable) return {};
  // A static program that has a run path does not start.
  if (request.is_static) return {};
  return {"-Xlinker", "-rpath", "-Xlinker", find_daemon_folder()};
}

}  // namespace ijon::wrapper
