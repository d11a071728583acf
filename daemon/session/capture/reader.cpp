#include "session/capture/reader.h"

#include <pcap/pcap.h>

#include <array>
#include <memory>

#include "support/error.h"

namespace ijon {
namespace {

Link link_of(pcap_t* capture, const std::filesystem::path& file) {
  switch (const int type = ::pcap_datalink(capture)) {
    case DLT_EN10MB: return Link::ethernet;
    case DLT_NULL:
    case DLT_LOOP: return Link::loopback;
    case DLT_LINUX_SLL: return Link::linux_any;
    case DLT_LINUX_SLL2: return Link::linux_any_2;
    case DLT_RAW:
    case DLT_IPV4:
    case DLT_IPV6: return Link::none;
    default:
      throw Failure{file.string() + " was captured on a link of type " +
                    ::pcap_datalink_val_to_description_or_dlt(type) +
                    "; capture on Ethernet, on loopback or on \"any\""};
  }
}

}  // namespace

std::string read_frames(const std::filesystem::path& file,
                        const std::function<void(Link, ByteView)>& visit) {
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  const std::unique_ptr<pcap_t, decltype(&::pcap_close)> capture{
      ::pcap_open_offline(file.c_str(), error.data()), ::pcap_close};
  if (!capture) {
    throw Failure{"cannot read " + file.string() + " as a pcap or pcapng file: " + error.data()};
  }
  const Link link = link_of(capture.get(), file);
  pcap_pkthdr* header = nullptr;
  const std::uint8_t* frame = nullptr;
  int result = 0;
  while ((result = ::pcap_next_ex(capture.get(), &header, &frame)) == 1) {
    visit(link, {frame, header->caplen});
  }
  return result == PCAP_ERROR ? ::pcap_geterr(capture.get()) : "";
}

}  // namespace ijon
