#include "session/capture/reader.h"
#include "support/error.h"

namespace ijon {

std::string read_frames(const std::filesystem::path& /*file*/,
                        const std::function<void(Link, ByteView)>& /*visit*/) {
  throw Failure{"this ijonctl was built without libpcap; build it with -Dcaptures=enabled"};
}

}  // namespace ijon
