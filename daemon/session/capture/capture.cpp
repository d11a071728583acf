#include "session/capture/capture.h"

#include <algorithm>
#include <map>

#include "session/capture/tcp_stream.h"
#include "session/messages.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

// Sorts packets into the conversations that they belong to.
class Sorter {
 public:
  explicit Sorter(const Endpoint& server) : server_(server) {}

  void add(const Packet& packet) {
    const bool is_ours = packet.is_udp == (server_.kind == Endpoint::Kind::udp);
    const auto opposite = newest_.find({packet.destination, packet.source});
    if (is_ours && opposite != newest_.end()) {
      if (!packet.payload.empty()) flows_[opposite->second].stream.note_reply();
    } else if (is_ours && packet.destination.port == server_.port) {
      add_request(packet);
    } else if (packet.is_udp || packet.opens || !packet.payload.empty()) {
      // Of the two ports, the server's is nearly always the lower.
      const std::uint16_t port = std::min(packet.source.port, packet.destination.port);
      others_[(packet.is_udp ? "udp:" : "tcp:") + std::to_string(port)]++;
    }
  }

  // `damaged` counts those of which the capture lacks a part.
  std::vector<Bytes> sessions(std::size_t& damaged) const {
    std::vector<Bytes> sessions;
    for (const Flow& flow : flows_) {
      bool is_damaged = flow.is_partial;
      const std::vector<Bytes> messages =
          flow.datagrams.empty() ? flow.stream.messages(is_damaged) : flow.datagrams;
      damaged += is_damaged ? 1 : 0;
      if (messages.empty()) continue;
      sessions.push_back(session_of(std::vector<ByteView>(messages.begin(), messages.end())));
    }
    return sessions;
  }

  // Empty if there is no other traffic.
  [[nodiscard]] std::string busiest_other_socket() const {
    const auto busiest = std::ranges::max_element(
        others_, [](const auto& a, const auto& b) { return a.second < b.second; });
    return busiest == others_.end() ? "" : busiest->first;
  }

 private:
  struct Flow {
    TcpStream stream;
    std::vector<Bytes> datagrams;
    bool is_partial = false;
  };

  void add_request(const Packet& packet) {
    const auto [entry, is_new] = newest_.try_emplace({packet.source, packet.destination});
    if (is_new || flows_[entry->second].stream.is_replaced_by(packet)) {
      entry->second = flows_.size();
      flows_.emplace_back();
    }
    Flow& flow = flows_[entry->second];
    flow.is_partial |= packet.is_partial;
    if (packet.is_udp) {
      flow.datagrams.push_back(to_bytes(packet.payload));
    } else {
      flow.stream.add(packet);
    }
  }

  const Endpoint& server_;
  std::vector<Flow> flows_;
  std::map<std::pair<Packet::Party, Packet::Party>, std::size_t> newest_;  // by client and server
  std::map<std::string, std::size_t> others_;
};

}  // namespace

std::vector<Bytes> sessions_in_capture(const std::filesystem::path& file, const Endpoint& server,
                                       const std::function<void(const std::string&)>& warn) {
  Sorter sorter(server);
  const std::string trouble = read_frames(file, [&](Link link, ByteView frame) {
    if (const std::optional<Packet> packet = decode_frame(link, frame)) sorter.add(*packet);
  });
  if (!trouble.empty()) warn(file.string() + " is read only in part: " + trouble);
  std::size_t damaged = 0;
  std::vector<Bytes> sessions = sorter.sessions(damaged);
  if (damaged > 0) {
    warn("some bytes are missing from " + counted(damaged, "conversation") +
         ", since packets were lost, cut short or fragmented");
  }
  if (!sessions.empty()) return sessions;
  const std::string other = sorter.busiest_other_socket();
  throw Failure{"no client sends anything to " + server.text() + " in " + file.string() +
                (other.empty() ? "" : "; most of its traffic is on " + other)};
}

}  // namespace ijon
