// Reads the frames of a pcap or pcapng file. reader.cpp does it through libpcap, and no_reader.cpp
// stands in for it in a build without.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "support/bytes.h"

namespace ijon {

// What comes before the IP header in each frame.
enum class Link : std::uint8_t { none, ethernet, loopback, linux_any, linux_any_2 };

// Throws `Failure` if the file is no capture, or is of another kind of link. If it breaks off, the
// frames up to there are visited and the reason is returned.
std::string read_frames(const std::filesystem::path& file,
                        const std::function<void(Link, ByteView)>& visit);

}  // namespace ijon
