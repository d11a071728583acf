// Plays a session over real sockets, for ijon-supervisor and for `ijonctl send`.
#pragma once

#include <poll.h>

#include <chrono>
#include <deque>
#include <string>
#include <vector>

#include "session/address.h"
#include "session/conversation.h"
#include "session/directive.h"
#include "support/descriptor.h"

namespace ijon {

// The client's end of one. Its socket does not block.
struct Connection {
  Descriptor socket;
  int type = SOCK_STREAM;
  Address destination;  // on a secondary connection, datagrams go to `source` once that is known
  Bytes received;       // what has come before the player got the connection
  bool needs_acknowledgements = false;  // it is TCP, so a server's next write may wait for one

  // The rest is the player's.
  std::uint8_t number = 1;  // as in Conversation::Speech
  Address source;           // of the last datagram
  bool is_closed_by_server = false;
  bool is_closed_by_client = false;
};

class Player {
 public:
  // A connection with no socket means that there is none to be had.
  class Server {
   public:
    virtual ~Server() = default;
    virtual Connection connect() = 0;
    // One that the server has offered or opened, and that no earlier call has returned.
    virtual Connection take_secondary() = 0;
    // Returns when the server has done what it can, or false if it has ended. Meanwhile it calls
    // `receive` whenever one of `sources` is readable.
    virtual bool await() = 0;
    // Lets `longest_wait` pass, and returns false if the server has ended. `until_reply`, it may
    // stop at one, or when there is no sign that one will come.
    virtual bool wait(bool until_reply) = 0;
    // Follows each turn: a message or none, and all that the server then sent.
    virtual void note_turn(ByteView /*message*/, ByteView /*reply*/) {}
  };

  static constexpr std::chrono::milliseconds longest_wait{1000};

  // `conversation` may be null.
  Player(Server& server, Conversation* conversation)
      : server_(server), conversation_(conversation) {}

  // Gives the first client its connection. `latest_reply` is for a session that is resumed.
  void begin(Connection first, std::string latest_reply = "");
  // Each of these returns false if the server has ended.
  bool await_greeting();
  bool play(ByteView message);
  // Waits for a reply that is still owed, and closes each connection for writing. The server can
  // still write, so it gets no SIGPIPE.
  bool finish();

  void add_sources(std::vector<pollfd>& sources) const;
  void receive(int socket);

  [[nodiscard]] bool has_reply() const { return !reply_.empty(); }
  [[nodiscard]] const std::string& latest_reply() const { return latest_reply_; }
  // Null if messages have nowhere to go.
  [[nodiscard]] const Connection* current() const { return current_; }
  [[nodiscard]] const std::deque<Connection>& connections() const { return connections_; }

 private:
  bool obey(const Directive& directive);
  bool choose_client();
  bool choose_secondary();
  bool close_current();
  bool send(ByteView message);
  bool end_turn(ByteView message);
  Connection* add(Connection connection, std::uint8_t number);
  Connection* find_open(std::uint8_t least, std::uint8_t most);
  void note_reply(const Connection& connection, ByteView bytes);

  Server& server_;
  Conversation* conversation_;
  std::deque<Connection> connections_;
  Connection* current_ = nullptr;
  std::uint8_t client_ = 1;
  bool is_on_secondary_ = false;
  bool has_waited_ = false;
  bool is_reply_owed_ = false;  // the last turn had a message, and no reply
  std::uint8_t secondary_count_ = 0;
  std::string reply_;                                        // the start of this turn's
  std::string latest_reply_;                                 // of the last turn that had one
  std::vector<std::pair<std::string, std::string>> values_;  // stale and fresh
  std::size_t recorded_bytes_ = 0;
};

}  // namespace ijon
