#include "session/capture/capture.h"

#include <algorithm>
#include <deque>
#include <map>

#include "session/capture/tcp_stream.h"
#include "session/carry.h"
#include "session/tuning.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

using Party = Packet::Party;

// What one client and the server said to each other.
struct Flow {
  // Whether the datagram is one that the capture already has from another interface.
  bool is_repeated(const Packet& packet) {
    const auto is_same = [&](const std::pair<Packet, Bytes>& known) {
      const Packet& other = known.first;
      const bool is_elsewhere =
          packet.interface ? packet.interface != other.interface : packet.identification != 0;
      return is_elsewhere && other.identification == packet.identification &&
             other.source == packet.source && std::ranges::equal(known.second, packet.payload);
    };
    if (std::ranges::any_of(recent, is_same)) return true;
    if (recent.size() == tuning::remembered_datagrams) recent.pop_front();
    recent.emplace_back(packet, to_bytes(packet.payload)).first.payload = {};
    return false;
  }

  void add(const Packet& packet, bool is_reply) {
    last_seen = packet.seconds;
    is_partial |= packet.is_partial && !is_reply;
    if (!packet.is_udp) {
      is_reply ? stream.add_reply(packet) : stream.add(packet);
      return;
    }
    if (is_repeated(packet)) return;
    const bool has_moved = packet.destination != server;
    if (!is_reply && std::exchange(is_on_other_port, has_moved) != has_moved) {
      const Directive turn{has_moved ? Directive::Kind::secondary : Directive::Kind::client};
      datagrams.speeches.push_back({false, turn.message()});
    }
    datagrams.speeches.push_back({is_reply, to_bytes(packet.payload)});
  }

  Party server;
  double last_seen = 0;
  bool is_partial = false;
  TcpStream stream;
  Conversation datagrams;
  bool is_on_other_port = false;
  std::deque<std::pair<Packet, Bytes>> recent;
};

// Sorts packets into the conversations that they belong to.
class Sorter {
 public:
  explicit Sorter(const Endpoint& server) : server_(server) {}

  void add(const Packet& packet) {
    if (packet.is_udp != (server_.kind == Endpoint::Kind::udp) || !add_to_flow(packet))
      add_other(packet);
  }

  std::vector<Bytes> sessions(const std::function<void(const std::string&)>& warn) const {
    std::vector<Bytes> sessions;
    std::size_t damaged = 0;
    for (const Flow& flow : flows_) {
      bool is_damaged = flow.is_partial;
      const bool is_stream = flow.datagrams.speeches.empty();
      Bytes session = session_with_carried_values(is_stream ? flow.stream.conversation(is_damaged)
                                                            : flow.datagrams);
      damaged += is_damaged ? 1 : 0;
      if (!session.empty()) sessions.push_back(std::move(session));
    }
    if (damaged > 0) {
      warn("some bytes are missing from " + counted(damaged, "conversation") +
           ", since packets were lost, cut short or fragmented");
    }
    if (!side_connections_.empty()) {
      warn(
          "left out: " + counted(side_connections_.size(), "other connection") +
          " between a client's host and the server's. If the server asked for one, as FTP does for "
          "data, add its messages after \"@ijon secondary\"");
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
  Flow* flow_between(const Party& client, const Party& server, const Packet& packet) {
    const auto found = newest_.find({client, server});
    if (found == newest_.end()) return nullptr;
    const bool is_over = packet.is_udp && packet.seconds - found->second->last_seen >
                                              tuning::datagram_conversation_seconds;
    return is_over ? nullptr : found->second;
  }

  bool add_to_flow(const Packet& packet) {
    Flow* flow = flow_between(packet.destination, packet.source, packet);
    // A server of datagrams may answer from another port, and the client then goes on there.
    if (flow == nullptr && packet.is_udp && packet.destination.port != server_.port) {
      flow = flow_between(packet.destination, {packet.source.host, server_.port}, packet);
      if (flow != nullptr) newest_[{packet.destination, packet.source}] = flow;
    }
    if (flow != nullptr) {
      flow->add(packet, true);
      return true;
    }
    flow = flow_between(packet.source, packet.destination, packet);
    if (flow == nullptr || flow->stream.is_replaced_by(packet)) {
      if (packet.destination.port != server_.port) return false;
      flow = newest_[{packet.source, packet.destination}] =
          &flows_.emplace_back(Flow{packet.destination});
      hosts_.insert(std::minmax(packet.source.host, packet.destination.host));
    }
    flow->add(packet, false);
    return true;
  }

  void add_other(const Packet& packet) {
    if (!packet.is_udp && !packet.opens && packet.payload.empty()) return;
    // Of the two ports, the server's is nearly always the lower.
    const std::uint16_t port = std::min(packet.source.port, packet.destination.port);
    others_[(packet.is_udp ? "udp:" : "tcp:") + std::to_string(port)]++;
    if (packet.opens && server_.kind == Endpoint::Kind::tcp &&
        hosts_.contains(std::minmax(packet.source.host, packet.destination.host))) {
      side_connections_.insert(std::minmax(packet.source, packet.destination));
    }
  }

  const Endpoint& server_;
  std::deque<Flow> flows_;
  std::map<std::pair<Party, Party>, Flow*> newest_;  // by client and server
  std::set<std::pair<decltype(Party::host), decltype(Party::host)>> hosts_;
  std::set<std::pair<Party, Party>> side_connections_;
  std::map<std::string, std::size_t> others_;
};

}  // namespace

std::vector<Bytes> sessions_in_capture(const std::filesystem::path& file, const Endpoint& server,
                                       const std::function<void(const std::string&)>& warn) {
  Sorter sorter(server);
  std::map<unsigned, std::size_t> unknown_links;
  const auto read = is_pcapng(file) ? read_pcapng : read_pcap;
  const std::string trouble = read(file, [&](const CapturedFrame& frame) {
    if (!is_known_link(frame.link)) unknown_links[frame.link]++;
    if (const std::optional<Packet> packet = decode_frame(frame)) sorter.add(*packet);
  });
  if (!trouble.empty()) warn(file.string() + " is read only in part: " + trouble);
  for (const auto& [link, count] : unknown_links) {
    warn("left out: " + counted(count, "frame") + " from a link of type " + std::to_string(link) +
         "; capture on Ethernet, on loopback or on \"any\"");
  }
  std::vector<Bytes> sessions = sorter.sessions(warn);
  if (!sessions.empty()) return sessions;
  const std::string other = sorter.busiest_other_socket();
  throw Failure{"no client sends anything to " + server.text() + " in " + file.string() +
                (other.empty() ? "" : "; most of its traffic is on " + other)};
}

}  // namespace ijon
