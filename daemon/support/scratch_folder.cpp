#include "support/scratch_folder.h"

#include <cstdlib>
#include <string>

#include "support/error.h"

namespace ijon {

ScratchFolder::ScratchFolder() {
  std::error_code trouble;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(trouble);
  if (trouble) {
    const char* const given = ::secure_getenv("TMPDIR");
    throw Failure{"cannot keep temporary files in " +
                  std::string{given != nullptr ? given : "the usual folder"} + ": " +
                  trouble.message() + "; set TMPDIR to a folder that exists"};
  }
  std::string name = std::filesystem::absolute(parent / "ijon-XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) throw system_failure("cannot create " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace ijon
