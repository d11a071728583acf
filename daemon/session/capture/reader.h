// Reads the frames of a pcap or pcapng file. reader.cpp reads the first through libpcap, and
// no_reader.cpp stands in for it in a build without.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "support/bytes.h"

namespace ijon {

struct CapturedFrame {
  unsigned link = 0;  // what comes before the IP header, as a capture file numbers that
  std::uint32_t interface = 0;
  double seconds = 0;
  ByteView bytes;
};

using FrameVisitor = std::function<void(const CapturedFrame&)>;

// Both throw `Failure` if the file is no such capture. If it breaks off, the frames up to there are
// visited and the reason is returned.
std::string read_pcap(const std::filesystem::path& file, const FrameVisitor& visit);
// libpcap stops at an interface that is unlike the first, and does not tell a frame's interface.
std::string read_pcapng(const std::filesystem::path& file, const FrameVisitor& visit);

[[nodiscard]] bool is_pcapng(const std::filesystem::path& file);

}  // namespace ijon
