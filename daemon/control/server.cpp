#include "control/server.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <vector>

#include "support/exit_status.h"
#include "support/unix_socket.h"

namespace ijon {
namespace {

// The pause after a failed accept, which would otherwise fail again at once and use a whole CPU.
constexpr std::chrono::milliseconds accept_retry_delay{10};
constexpr std::size_t most_waiting_clients = 128;

bool is_own_user(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == ::geteuid();
}

}  // namespace

ControlSocket::ControlSocket(const OutputFolder& output)
    : folder_(output.path()), socket_(unix_socket(SOCK_NONBLOCK)) {
  folder_.remove(OutputFolder::socket_file);
  // The file gets the mode of the unbound socket, so it is never open to others.
  if (::fchmod(socket_.get(), S_IRUSR | S_IWUSR) != 0 ||
      !bind_socket(socket_, folder_.short_path(OutputFolder::socket_file)) ||
      ::listen(socket_.get(), SOMAXCONN) != 0) {
    throw system_failure("cannot create a socket in " + output.path().string());
  }
}

ControlSocket::~ControlSocket() { ::unlink(folder_.short_path(OutputFolder::socket_file).c_str()); }

ControlServer::ControlServer(const ControlSocket& socket, Handler handler)
    : socket_(socket), handler_(std::move(handler)), listener_([this] { listen(); }) {}

ControlServer::~ControlServer() { closing_.ring(); }

void ControlServer::listen() {
  for (;;) {
    std::vector<pollfd> events = {{closing_.descriptor(), POLLIN, 0},
                                  {socket_.descriptor(), POLLIN, 0}};
    for (const Client& client : clients_) events.push_back({client.socket.get(), POLLIN, 0});
    ::poll(events.data(), events.size(), -1);
    if (events[0].revents != 0) return;
    auto client = clients_.begin();
    for (const pollfd& event : std::span{events}.subspan(2)) {
      const bool stays = event.revents == 0 || receive(*client);
      client = stays ? std::next(client) : clients_.erase(client);
    }
    if (events[1].revents != 0) accept_client();
    answers_.remove_if([](const std::future<void>& answer) {
      return answer.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
    });
  }
}

void ControlServer::accept_client() {
  Descriptor socket{
      ::accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
  if (!socket) {
    // Out of descriptors, most likely. The client still waits, so do not spin on it.
    if (!clients_.empty()) clients_.pop_front();
    std::this_thread::sleep_for(accept_retry_delay);
  } else if (!is_own_user(socket)) {
    send_all(socket, encode_reply({exit_status::failed, "only the daemon's own user may connect"}));
  } else {
    if (clients_.size() >= most_waiting_clients) clients_.pop_front();
    clients_.push_back({std::move(socket), {}});
  }
}

// Returns whether more is awaited from the client.
bool ControlServer::receive(Client& client) {
  std::array<char, 16384> buffer{};
  const ssize_t count = ::recv(client.socket.get(), buffer.data(), buffer.size(), 0);
  if (count <= 0) return count < 0 && errno == EAGAIN;
  const std::string_view part{buffer.data(), static_cast<std::size_t>(count)};
  const std::size_t line_end = part.find('\n');
  client.received += part.substr(0, line_end);
  if (line_end == std::string_view::npos) return client.received.size() <= longest_request;
  try {
    answers_.push_back(std::async(
        std::launch::async,
        [this](Client asker) { send_all(asker.socket, encode_reply(reply_to(asker.received))); },
        std::move(client)));
  } catch (const std::system_error&) {
    return false;  // no thread is to be had; the client sees its connection close
  }
  return false;
}

Reply ControlServer::reply_to(const std::string& line) const {
  try {
    return {exit_status::success, handler_(decode_request(line))};
  } catch (const UsageError& error) {
    return {exit_status::wrong_usage, error.what()};
  } catch (const std::exception& error) {
    return {exit_status::failed, error.what()};
  }
}

}  // namespace ijon
