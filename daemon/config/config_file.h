#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/option_values.h"

namespace ijon {

// A target as its owner gave it, in a config file or on a command line.
struct TargetEntry {
  std::string name;
  std::vector<std::string> arguments;
  std::filesystem::path base;  // where a relative program lies, and where it runs without `cwd`
  OptionValues values;
};

struct ConfigFile {
  OptionValues shared;               // the top-level keys
  std::vector<TargetEntry> targets;  // by name
};

// Throws `UsageError`, which starts with "FILE:LINE: " where a line is to blame.
[[nodiscard]] ConfigFile read_config_file(const std::filesystem::path& path);

}  // namespace ijon
