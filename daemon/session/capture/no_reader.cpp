#include "session/capture/reader.h"
#include "support/error.h"

namespace ijon {

std::string read_pcap(const std::filesystem::path& /*file*/, const FrameVisitor& /*visit*/) {
  throw Failure{"this ijonctl was built without libpcap; build it with -Dcaptures=enabled"};
}

}  // namespace ijon
