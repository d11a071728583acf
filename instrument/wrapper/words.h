// What the wrappers' modules share. They report a failure by throwing std::runtime_error, with a
// message that names cause and remedy.
#pragma once

#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace ijon::wrapper {

using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

// An unset variable reads as empty.
inline std::string variable(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string() : found->second;
}

// Leaves out empty parts.
inline Words split(std::string_view text, char separator) {
  Words parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(separator));
    if (!part.empty()) parts.emplace_back(part);
    text.remove_prefix(part.size() < text.size() ? part.size() + 1 : part.size());
  }
  return parts;
}

// A file that cannot be read gives no text.
inline std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace ijon::wrapper
