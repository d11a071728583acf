#pragma once

#include <map>
#include <string>
#include <vector>

namespace ijon {

// Options as text, by long name, whether they came as flags or as keys. They have been checked,
// paths are absolute, and a switch is "true" or "false".
using OptionValues = std::map<std::string, std::vector<std::string>>;

}  // namespace ijon
