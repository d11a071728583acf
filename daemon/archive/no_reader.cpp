// Takes the place of reader.cpp in a build without libarchive.
#include "archive/reader.h"
#include "support/error.h"

namespace ijon {

std::vector<ArchiveMember> read_archive(const std::filesystem::path& path,
                                        const ArchiveLimits& /*limits*/,
                                        const std::function<void(const std::string&)>& /*warn*/) {
  throw Failure{"cannot read " + path.string() +
                ": this ijond was built without libarchive, so unpack it into a folder"};
}

}  // namespace ijon
