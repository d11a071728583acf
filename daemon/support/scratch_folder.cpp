#include "support/scratch_folder.h"

#include <cstdlib>
#include <string>

#include "support/error.h"

namespace ijon {

ScratchFolder::ScratchFolder() {
  std::string name =
      std::filesystem::absolute(std::filesystem::temp_directory_path() / "ijon-XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) throw system_failure("cannot create " + name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace ijon
