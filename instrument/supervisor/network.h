// The server's sockets. They are real ones, so the kernel answers every call about them.
//
// In a private network, nothing has to be kept in but local sockets, which have paths. Where the
// system allows none, the supervisor makes each socket itself, binds it to a loopback address that
// only this server has, and lets it reach nothing but the client.
#pragma once

#include <set>

#include "session/address.h"
#include "session/endpoint.h"
#include "supervisor/calls.h"

namespace ijon::supervisor {

// One that the server has bound.
struct Socket {
  Descriptor descriptor;  // our copy
  ino_t inode = 0;
  int type = SOCK_STREAM;
  Address address;
  Descriptor
      file;  // of a local socket. `address` leads through it, since a run may remove the path
  std::string name;  // what the server asked for, in the form of --socket
};

class Network {
 public:
  Network(const Endpoint& endpoint, Calls& calls);

  [[nodiscard]] bool is_private() const { return is_private_; }
  // That of the socket that --socket names, as in Socket::name.
  [[nodiscard]] const std::string& wanted_name() const { return wanted_name_; }

  // Those that listen or take datagrams.
  [[nodiscard]] std::vector<Socket> sockets_of(pid_t thread) const;
  // Our copy of a thread's descriptor. It is empty if the system allows none.
  [[nodiscard]] Descriptor borrow(pid_t thread, int number) const;

  // Lets the server send to this socket of the client's, until the run ends.
  void admit(int socket);
  // The sockets that the server makes from now on belong to one run.
  void end_start() { has_started_ = true; }
  void end_run();

  // Is told, in a private network, of each connection that the server is about to open.
  std::function<void(const Address&, int type)> on_connect;

 private:
  struct Made {
    Descriptor descriptor;
    bool is_of_run;
  };

  void add_rules(bool is_local);
  long serve_socket(const Call& call);
  long serve_bind(const Call& call);
  long serve_connect(const Call& call);
  long serve_send(const Call& call) const;
  long serve_file_call(const Call& call) const;
  long make_socket(const Call& call, int type);
  void restore_type(const Call& call);
  [[nodiscard]] long check_destination(const Address& address) const;
  [[nodiscard]] Address substitute_for(const Address& wanted, int socket) const;

  Calls& calls_;
  bool is_private_;
  std::string wanted_name_;
  bool guards_sending_;
  bool has_started_ = false;
  std::map<ino_t, Made> made_;                // without a private network
  std::map<ino_t, std::string> asked_names_;  // of the sockets that got another address
  std::set<ino_t> retyped_;                   // local sockets that were to be for datagrams
  std::set<std::string> bound_paths_;
  std::vector<Address> clients_;
  std::uint32_t own_host_;
};

}  // namespace ijon::supervisor
