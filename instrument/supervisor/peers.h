// The other end of each connection of one run: its clients, and the hosts that the server turns to.
#pragma once

#include <set>

#include "session/player.h"
#include "supervisor/network.h"
#include "supervisor/processes.h"
#include "supervisor/socket_options.h"

namespace ijon::supervisor {

class Peers {
 public:
  // `socket` is the one that --socket names.
  Peers(Network& network, Socket socket);

  [[nodiscard]] const Socket& socket() const { return socket_; }

  // Takes back what the last run has done to that socket. Returns false if that cannot be done.
  bool begin_run();
  // Until this is called with false, a connection that the server opens finds a peer. Otherwise it
  // is refused, so that a server which looks up a name does not wait for an answer.
  void expect_secondary(bool is_expected);

  Connection connect();
  // Connects, and returns the server's end too.
  std::pair<Connection, Descriptor> connect_and_accept();
  // As in Player::Server. The sockets `old` were there before the run.
  Connection take_secondary(const Processes& processes, const std::set<ino_t>& old);

  [[nodiscard]] bool has_server_connected() const { return has_server_connected_; }
  // Whether a client, or what was sent on that connection, still waits for the server. It may be
  // null.
  [[nodiscard]] bool is_waiting(const Connection* connection) const;

 private:
  Connection connect_to(const Socket& socket, std::uint16_t own_port);
  void stand_in_for(const Address& host, int type);
  Connection take_stray_datagram();

  Network& network_;
  Socket socket_;
  int socket_flags_;
  SocketOptions socket_options_{socket_.descriptor.get()};
  std::uint16_t next_port_ = 0;
  bool expects_secondary_ = false;
  bool has_server_connected_ = false;
  std::vector<Connection> hosts_;  // bound where the server has connected to
  Descriptor datagram_tap_;        // sees each UDP datagram over IPv4
  std::set<ino_t> taken_;
};

}  // namespace ijon::supervisor
