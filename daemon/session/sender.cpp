#include "session/sender.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstring>
#include <optional>
#include <thread>

#include "session/messages.h"
#include "session/tuning.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace ijon {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

struct Address {
  template <class Form>
  explicit Address(const Form& form, socklen_t used = sizeof(Form)) : size(used) {
    std::memcpy(&storage, &form, sizeof form);
  }

  sockaddr_storage storage{};
  socklen_t size;
};

std::vector<Address> addresses_of(const Endpoint& endpoint) {
  if (endpoint.kind != Endpoint::Kind::local) {
    const std::uint16_t port = htons(endpoint.port);
    return {Address{sockaddr_in{AF_INET, port, {htonl(INADDR_LOOPBACK)}}},
            Address{sockaddr_in6{AF_INET6, port, 0, in6addr_loopback}}};
  }
  sockaddr_un local{AF_UNIX};
  endpoint.path.copy(local.sun_path, sizeof local.sun_path - 1);
  if (endpoint.path.starts_with('@')) local.sun_path[0] = '\0';
  return {Address{local, static_cast<socklen_t>(sizeof local.sun_family + endpoint.path.size())}};
}

class Sender {
 public:
  explicit Sender(bool has_datagrams) : has_datagrams_(has_datagrams) {}

  // Unset if nothing listens at that address.
  std::optional<Conversation> play(const Address& address, ByteView input) {
    if (!connect(address)) return std::nullopt;
    if (!has_datagrams_) await_reply();
    std::size_t sent = 0;
    for (const ByteView message : messages_of(input)) {
      if (!is_open_ || !send(message)) break;
      conversation_.speeches.push_back({false, to_bytes(message)});
      sent++;
      await_reply();
    }
    // A datagram shows only after it has been sent whether anything listens.
    if (has_datagrams_ && !is_open_ && sent == 1 && conversation_.speeches.size() == 1) {
      return std::nullopt;
    }
    conversation_.was_closed = !is_open_;
    if (!has_datagrams_ && ::shutdown(socket_.get(), SHUT_WR) == 0) await_reply();
    return conversation_;
  }

 private:
  bool connect(const Address& address) {
    const int type = (has_datagrams_ ? SOCK_DGRAM : SOCK_STREAM) | SOCK_CLOEXEC;
    socket_ = Descriptor{::socket(address.storage.ss_family, type, 0)};
    const int yes = 1;
    const timeval patience{tuning::most_reply_time.count()};
    ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return ::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address.storage),
                     address.size) == 0;
  }

  bool send(ByteView message) {
    if (has_datagrams_) message = message.first(std::min(message.size(), most_datagram_bytes));
    is_open_ = ::send(socket_.get(), message.data(), message.size(), MSG_NOSIGNAL) ==
               static_cast<ssize_t>(message.size());
    return is_open_;
  }

  // From outside there is no telling when a server has finished, so this goes by the clock.
  void await_reply() {
    const Clock::time_point end = Clock::now() + tuning::most_reply_time;
    pollfd watched{socket_.get(), POLLIN, 0};
    for (milliseconds wait = tuning::wait_for_reply;
         is_open_ && Clock::now() < end && ::poll(&watched, 1, static_cast<int>(wait.count())) > 0;
         wait = tuning::wait_within_reply) {
      const ssize_t size = ::recv(socket_.get(), buffer_.data(), buffer_.size(), MSG_DONTWAIT);
      is_open_ = size > 0 || (size == 0 && has_datagrams_);
      if (!is_open_ || (received_ += size) > tuning::most_kept_reply_bytes) continue;
      conversation_.add_reply(ByteView(buffer_).first(size), has_datagrams_);
    }
  }

  static constexpr std::size_t most_datagram_bytes = 65507;

  bool has_datagrams_;
  bool is_open_ = true;
  Descriptor socket_;
  Bytes buffer_ = Bytes(most_datagram_bytes);
  std::size_t received_ = 0;
  Conversation conversation_;
};

}  // namespace

Conversation send_session(const Endpoint& endpoint, ByteView input) {
  const Clock::time_point end = Clock::now() + tuning::wait_for_server;
  for (; Clock::now() < end; std::this_thread::sleep_for(tuning::wait_within_reply)) {
    for (const Address& address : addresses_of(endpoint)) {
      Sender sender(endpoint.kind == Endpoint::Kind::udp);
      if (auto conversation = sender.play(address, input)) return std::move(*conversation);
    }
  }
  throw Failure{"nothing listens on " + endpoint.text() + " on this host; start the server first"};
}

}  // namespace ijon
