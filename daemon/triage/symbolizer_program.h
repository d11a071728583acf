// Which llvm-symbolizer runs, and in what environment.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ijon {

// The one that ASAN_SYMBOLIZER_PATH names, or else the newest on PATH. Throws `Failure`.
[[nodiscard]] std::filesystem::path find_symbolizer();
[[nodiscard]] bool has_symbolizer();

// As NAME=value.
[[nodiscard]] std::vector<std::string> symbolizer_environment();

}  // namespace ijon
