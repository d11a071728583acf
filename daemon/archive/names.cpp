#include <algorithm>
#include <array>
#include <cctype>

#include "archive/reader.h"

namespace ijon {

bool has_archive_name(const std::filesystem::path& path) {
  constexpr std::array endings = {".zip",     ".tar",    ".tgz",    ".tar.gz",
                                  ".tar.bz2", ".tar.xz", ".tar.zst"};
  std::string name = path.filename();
  for (char& letter : name) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

}  // namespace ijon
