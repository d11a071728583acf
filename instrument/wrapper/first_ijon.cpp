#include "wrapper/first_ijon.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace ijon::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view guard = "_USE_IJON";

// The file names of the text's #include lines, whichever conditions they stand under.
Words included_names(std::string_view text) {
  constexpr std::string_view directive = "include";
  Words names;
  for (std::size_t at = 0; (at = text.find('#', at)) != std::string_view::npos;) {
    at = text.find_first_not_of(" \t", at + 1);
    if (at == std::string_view::npos || !text.substr(at).starts_with(directive)) continue;
    const std::size_t start = text.find_first_of("\"<\n", at);
    if (start == std::string_view::npos || text[start] == '\n') continue;
    names.emplace_back(text.substr(start + 1, text.find_first_of("\">\n", start + 1) - start - 1));
  }
  return names;
}

Words include_folders(const Request& request, const Environment& environment) {
  Words folders = request.include_folders;
  for (const char* const name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    const std::string list = variable(environment, name);
    append(folders, split(list, ':'));
    // An empty item stands for the present folder.
    if (list.starts_with(':') || list.ends_with(':') || list.find("::") != std::string::npos) {
      folders.emplace_back(".");
    }
  }
  return folders;
}

bool names_guard(const Request& request, const Words& folders) {
  std::vector<fs::path> waiting(request.sources.begin(), request.sources.end());
  std::set<fs::path> seen;
  std::set<std::string> sought_in_folders;
  while (!waiting.empty()) {
    std::error_code missing;
    const fs::path file = std::move(waiting.back());
    waiting.pop_back();
    // Reading a pipe, such as /dev/stdin, would take the source away from the compiler.
    if (!fs::is_regular_file(file, missing) || !seen.insert(fs::canonical(file, missing)).second) {
      continue;
    }
    const std::string text = read_text(file);
    if (text.find(guard) != std::string::npos) return true;
    for (const auto& name : included_names(text)) {
      waiting.push_back(file.parent_path() / name);
      if (!sought_in_folders.insert(name).second) continue;
      for (const auto& folder : folders) waiting.push_back(fs::path(folder) / name);
    }
  }
  return false;
}

}  // namespace

Words first_ijon_flags(const Request& request, const Environment& environment,
                       const std::string& support_folder) {
  if (request.sources.empty()) return {};
  const bool is_defined = std::ranges::any_of(request.definitions, [](const std::string& macro) {
    return macro.substr(0, macro.find('=')) == guard;
  });
  if (!is_defined && !names_guard(request, include_folders(request, environment))) return {};
  Words flags{"-DIJON_BEFORE_SOURCE_", "-include", support_folder + "/include/ijon.h"};
  if (!is_defined) flags.push_back("-D" + std::string(guard));
  return flags;
}

}  // namespace ijon::wrapper
