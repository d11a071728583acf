#include "session/player.h"

#include <netinet/tcp.h>

#include <algorithm>
#include <array>

#include "session/carry.h"
#include "session/tuning.h"

namespace ijon {
namespace {

constexpr std::size_t most_datagram_bytes = 65507;

bool has_connections(const Connection& connection) { return connection.type != SOCK_DGRAM; }

}  // namespace

void Player::begin(Connection first, std::string latest_reply) {
  latest_reply_ = std::move(latest_reply);
  current_ = add(std::move(first), 1);
}

bool Player::await_greeting() {
  return current_ == nullptr || !has_connections(*current_) || end_turn({});
}

bool Player::play(ByteView message) {
  if (const std::optional<Directive> directive = read_directive(message)) {
    if (conversation_ != nullptr) conversation_->speeches.push_back({false, to_bytes(message)});
    return obey(*directive);
  }
  if (current_ == nullptr && !is_on_secondary_ && !choose_client()) return false;
  if (current_ == nullptr) return true;
  if (values_.empty()) return send(message);
  std::string text{as_text(message)};
  for (const auto& [stale, fresh] : values_) replace_value(text, stale, fresh);
  return send(as_bytes(text));
}

bool Player::finish() {
  if (is_reply_owed_ && current_ != nullptr && !current_->is_closed_by_server &&
      (!server_.wait(true) || (has_reply() && !end_turn({})))) {
    return false;
  }
  if (conversation_ != nullptr) {
    const Connection* last = find_open(client_, client_);
    conversation_->was_closed = last != nullptr && last->is_closed_by_server;
  }
  bool has_closed = false;
  for (const Connection& connection : connections_) {
    if (!has_connections(connection) || connection.is_closed_by_client) continue;
    has_closed |= ::shutdown(connection.socket.get(), SHUT_WR) == 0;
  }
  return (!has_closed && has_waited_) || server_.await();
}

bool Player::obey(const Directive& directive) {
  switch (directive.kind) {
    case Directive::Kind::client: client_ = directive.client; return choose_client();
    case Directive::Kind::secondary: return choose_secondary();
    case Directive::Kind::hang_up: return close_current();
    case Directive::Kind::wait: return server_.wait(false) && end_turn({});
    case Directive::Kind::carry: break;
  }
  const std::string_view fresh = value_in(latest_reply_, directive);
  if (fresh.empty()) return true;
  std::erase_if(values_, [&](const auto& value) { return value.first == directive.stale; });
  values_.emplace_back(directive.stale, fresh);
  return true;
}

bool Player::choose_client() {
  is_on_secondary_ = false;
  current_ = find_open(client_, client_);
  if (current_ != nullptr && !current_->is_closed_by_server) return true;
  if (current_ != nullptr) current_->is_closed_by_client = true;
  if (connections_.size() < tuning::most_connections) current_ = add(server_.connect(), client_);
  return await_greeting();
}

bool Player::choose_secondary() {
  is_on_secondary_ = true;
  Connection fresh;
  if (connections_.size() < tuning::most_connections) fresh = server_.take_secondary();
  if (fresh.socket) {
    current_ = add(std::move(fresh), first_secondary + secondary_count_++);
    note_reply(*current_, current_->received);
    return end_turn({});
  }
  // A server of datagrams may have answered from another port, as in TFTP.
  current_ = find_open(first_secondary, UINT8_MAX);
  Connection* const own = find_open(client_, client_);
  if (own != nullptr && own->source.size != 0 && own->source != own->destination) current_ = own;
  return true;
}

bool Player::close_current() {
  Connection* const closed = std::exchange(current_, nullptr);
  if (closed != nullptr) closed->is_closed_by_client = true;
  if (std::exchange(is_on_secondary_, false)) current_ = find_open(client_, client_);
  if (closed == nullptr || !has_connections(*closed)) return true;
  ::shutdown(closed->socket.get(), SHUT_WR);
  return end_turn({});
}

bool Player::send(ByteView message) {
  const Connection& connection = *current_;
  const int socket = connection.socket.get();
  if (connection.type != SOCK_STREAM)
    message = message.first(std::min(message.size(), most_datagram_bytes));
  const Address& to =
      is_on_secondary_ && connection.source.size != 0 ? connection.source : connection.destination;
  const auto send_part = [&](ByteView part) {
    return ::sendto(socket, part.data(), part.size(), MSG_DONTWAIT | MSG_NOSIGNAL,
                    has_connections(connection) ? nullptr : to.get(),
                    has_connections(connection) ? 0 : to.size);
  };
  ssize_t sent = send_part(message);
  // A server that has closed only its own direction still reads. Any other resets the connection.
  if (sent < 0 ||
      (connection.is_closed_by_server && option_of(socket, SOL_SOCKET, SO_ERROR) != 0)) {
    return true;
  }
  if (conversation_ != nullptr) {
    conversation_->speeches.push_back({false, to_bytes(message), connection.number});
  }
  // A long message fills the socket, and goes on when the server has read that much.
  for (ByteView rest = message.subspan(sent); !rest.empty(); rest = rest.subspan(sent)) {
    if (!server_.await()) return false;
    if ((sent = send_part(rest)) <= 0) break;
  }
  return end_turn(message);
}

bool Player::end_turn(ByteView message) {
  if (!server_.await()) return false;
  has_waited_ = true;
  is_reply_owed_ = !message.empty() && !has_reply();
  server_.note_turn(message, as_bytes(reply_));
  if (has_reply()) latest_reply_.swap(reply_);
  reply_.clear();
  return true;
}

Connection* Player::add(Connection connection, std::uint8_t number) {
  if (!connection.socket) return nullptr;
  connection.number = number;
  return &connections_.emplace_back(std::move(connection));
}

// The newest.
Connection* Player::find_open(std::uint8_t least, std::uint8_t most) {
  const auto found = std::find_if(connections_.rbegin(), connections_.rend(), [&](const auto& one) {
    return one.number >= least && one.number <= most && !one.is_closed_by_client;
  });
  return found == connections_.rend() ? nullptr : &*found;
}

void Player::add_sources(std::vector<pollfd>& sources) const {
  for (const Connection& connection : connections_) {
    if (!connection.is_closed_by_server) sources.push_back({connection.socket.get(), POLLIN, 0});
  }
}

void Player::receive(int socket) {
  Connection& connection = *std::ranges::find_if(
      connections_, [&](const Connection& one) { return one.socket.get() == socket; });
  std::array<std::uint8_t, most_datagram_bytes + 1> buffer;
  Address source;
  source.size = sizeof source.storage;
  const ssize_t size =
      ::recvfrom(socket, buffer.data(), buffer.size(), MSG_DONTWAIT, source.get(), &source.size);
  if (size < 0 && errno == EAGAIN) return;
  if (size < 0 || (size == 0 && has_connections(connection))) {
    connection.is_closed_by_server = true;
    return;
  }
  if (!has_connections(connection)) connection.source = source;
  if (connection.needs_acknowledgements) set_option(socket, IPPROTO_TCP, TCP_QUICKACK, 1);
  note_reply(connection, ByteView(buffer).first(size));
}

void Player::note_reply(const Connection& connection, ByteView bytes) {
  if (bytes.empty()) return;
  reply_ += as_text(bytes).substr(0, tuning::kept_reply_bytes - reply_.size());
  if (conversation_ == nullptr || (recorded_bytes_ += bytes.size()) > tuning::most_recorded_bytes)
    return;
  conversation_->add_reply(bytes, connection.type != SOCK_STREAM, connection.number);
}

}  // namespace ijon
