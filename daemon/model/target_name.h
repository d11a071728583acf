// A target's name is the name of its folder, and appears in files that other tools run as shell.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "support/text.h"

namespace ijon {

inline bool is_target_name(std::string_view name) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+";
  return !name.empty() && name.size() <= 100 &&
         name.find_first_not_of(allowed) == std::string_view::npos && !name.starts_with('.') &&
         !name.starts_with('-') && !name.starts_with("ijon.");
}

// Why `name` is refused.
inline std::string target_name_rule(const std::string& name) {
  return "'" + name +
         "' is not a plain folder name; use up to 100 letters, digits and _ - . + that do not "
         "start with a dot, a dash or 'ijon.'";
}

inline std::string no_such_target(const std::string& name, std::span<const std::string> known) {
  return "there is no target named '" + name + "'" +
         (known.empty() ? "" : "; did you mean '" + nearest(name, known) + "'?");
}

}  // namespace ijon
