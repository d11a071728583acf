// How the compiler pass and ijond spell the variables of probes. This part of the protocol is C++.
#pragma once

#include <string>
#include <string_view>

namespace ijon {

// `object` is a name, or a pointer's name and "->" for what that points to. `suffix` leads from
// there to a member, as ".x" or "[2]" does, and is empty for the object itself.
inline std::string member_name(std::string_view object, std::string_view suffix) {
  if (!object.ends_with("->")) return std::string(object).append(suffix);
  if (suffix.starts_with('.')) {
    return std::string(object == "this->" ? "" : object).append(suffix.substr(1));
  }
  return "(*" + std::string(object.substr(0, object.size() - 2)) + ")" + std::string(suffix);
}

// The last identifier that the program's author chose: `items` in "cache->items[2].size()". It is
// the same wherever a field is seen from, and so dependences are between such stems.
inline std::string_view stem_of(std::string_view name) {
  while (name.ends_with(']') || name.ends_with(')')) {
    const std::size_t end = name.ends_with(']')    ? name.rfind('[')
                            : name.ends_with("()") ? name.rfind('.')
                                                   : name.size() - 1;
    if (end == std::string_view::npos) break;
    name = name.substr(0, end);
  }
  return name.substr(name.find_last_of(".>*") + 1);
}

}  // namespace ijon
