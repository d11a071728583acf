#include "session/capture/reader.h"

#include <pcap/pcap.h>

#include <array>
#include <memory>

#include "support/error.h"

namespace ijon {
std::string read_pcap(const std::filesystem::path& file, const FrameVisitor& visit) {
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  const std::unique_ptr<pcap_t, decltype(&::pcap_close)> capture{
      ::pcap_open_offline(file.c_str(), error.data()), ::pcap_close};
  if (!capture) {
    throw Failure{"cannot read " + file.string() + " as a pcap or pcapng file: " + error.data()};
  }
  // libpcap has a number of its own for this one.
  constexpr unsigned raw_ip = 101;
  const int type = ::pcap_datalink(capture.get());
  const unsigned link = type == DLT_RAW ? raw_ip : type;
  pcap_pkthdr* header = nullptr;
  const std::uint8_t* frame = nullptr;
  int result = 0;
  while ((result = ::pcap_next_ex(capture.get(), &header, &frame)) == 1) {
    visit({link, 0, static_cast<double>(header->ts.tv_sec), {frame, header->caplen}});
  }
  return result == PCAP_ERROR ? ::pcap_geterr(capture.get()) : "";
}

}  // namespace ijon
