#include "session/sender.h"

#include <netinet/tcp.h>

#include <thread>
#include <tuple>

#include "session/messages.h"
#include "session/player.h"
#include "session/tuning.h"
#include "support/error.h"

namespace ijon {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

struct Destination {
  Address address;
  int type;
};

std::vector<Destination> destinations_of(const Endpoint& endpoint) {
  if (endpoint.kind == Endpoint::Kind::local) {
    const Address address = Address::local(endpoint.path);
    return {{address, SOCK_STREAM}, {address, SOCK_SEQPACKET}, {address, SOCK_DGRAM}};
  }
  const int type = endpoint.kind == Endpoint::Kind::udp ? SOCK_DGRAM : SOCK_STREAM;
  return {{Address::ipv4(INADDR_LOOPBACK, endpoint.port), type},
          {Address::ipv6(in6addr_loopback, endpoint.port), type}};
}

class Sender final : public Player::Server {
 public:
  explicit Sender(const Destination& destination) : destination_(destination) {}

  // Unset if nothing listens there.
  std::optional<Conversation> play(ByteView input) {
    player_.begin(connect());
    if (player_.current() == nullptr) return std::nullopt;
    player_.await_greeting();
    for (const ByteView message : messages_of(input)) {
      player_.play(message);
      // A datagram shows only after it has been sent whether anything listens.
      if (destination_.type == SOCK_DGRAM && conversation_.speeches.size() == 1 &&
          player_.connections().front().is_closed_by_server) {
        return std::nullopt;
      }
      const std::optional<Directive> directive = read_directive(message);
      if (directive && directive->kind == Directive::Kind::secondary &&
          player_.current() == nullptr) {
        throw Failure{
            "the session needs a secondary connection, which cannot be found from outside the "
            "server; play it with ijonctl messages"};
      }
    }
    player_.finish();
    return conversation_;
  }

 private:
  Connection connect() override {
    const auto& [address, type] = destination_;
    Descriptor socket{::socket(address.family(), type | SOCK_CLOEXEC, 0)};
    const timeval patience{tuning::most_reply_time.count()};
    ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    set_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1);
    // A local socket needs a name to get datagrams. This has the kernel choose one.
    if (!address.is_internet())
      std::ignore = ::bind(socket.get(), address.get(), sizeof(sa_family_t));
    if (type == SOCK_DGRAM && address.is_internet()) {
      // It stays unconnected, since the reply may come from another port.
      set_option(socket.get(), IPPROTO_IP, IP_RECVERR, 1);
      set_option(socket.get(), IPPROTO_IPV6, IPV6_RECVERR, 1);
    } else if (::connect(socket.get(), address.get(), address.size) != 0) {
      return {};
    }
    return {std::move(socket), type, address};
  }

  Connection take_secondary() override { return {}; }

  bool wait(bool until_reply) override {
    std::vector<pollfd> sources;
    if (until_reply) player_.add_sources(sources);
    ::poll(sources.data(), sources.size(), static_cast<int>(Player::longest_wait.count()));
    return await();
  }

  // From outside there is no telling when a server has finished, so this goes by the clock.
  bool await() override {
    const Clock::time_point end = Clock::now() + tuning::most_reply_time;
    for (milliseconds wait = tuning::wait_for_reply; Clock::now() < end;
         wait = tuning::wait_within_reply) {
      std::vector<pollfd> sources;
      player_.add_sources(sources);
      if (sources.empty() ||
          ::poll(sources.data(), sources.size(), static_cast<int>(wait.count())) <= 0)
        break;
      for (const pollfd& source : sources) {
        if (source.revents != 0) player_.receive(source.fd);
      }
    }
    return true;
  }

  Destination destination_;
  Conversation conversation_;
  Player player_{*this, &conversation_};
};

}  // namespace

Conversation send_session(const Endpoint& endpoint, ByteView input) {
  const Clock::time_point end = Clock::now() + tuning::wait_for_server;
  for (; Clock::now() < end; std::this_thread::sleep_for(tuning::wait_within_reply)) {
    for (const Destination& destination : destinations_of(endpoint)) {
      if (auto conversation = Sender(destination).play(input)) return std::move(*conversation);
    }
  }
  throw Failure{"nothing listens on " + endpoint.text() + " on this host; start the server first"};
}

}  // namespace ijon
