// A directive is a message of a session that is not sent, but tells the client what to do. It is a
// line of text, so a seed can be written by hand, and whatever moves messages about moves it too.
#pragma once

#include <optional>
#include <string>

#include "support/bytes.h"

namespace ijon {

constexpr unsigned most_clients = 9;

struct Directive {
  enum class Kind : std::uint8_t {
    client,     // later messages come from this client, who connects if it has no connection
    secondary,  // they go over a connection that the server has offered or opened
    hang_up,
    wait,  // a second passes
    carry  // in later messages, `stale` stands for a value in the latest reply
  };

  [[nodiscard]] Bytes message() const;

  Kind kind = Kind::hang_up;
  unsigned client = 1;

  std::string stale;
  // Where the value is: at an offset, or after a text and up to another. With neither, it is the
  // longest word that has a digit.
  std::optional<std::size_t> offset;
  std::string after;
  std::string until;  // empty: white space
};

// Whether a message starts as a directive does.
[[nodiscard]] inline bool is_directive(ByteView message) {
  return as_text(message).starts_with("@ijon ");
}

// Unset for an ordinary message, and for a directive that is malformed.
[[nodiscard]] std::optional<Directive> read_directive(ByteView message);

// Throws `Failure` for the first directive of a session that is malformed.
void check_directives(ByteView session);

}  // namespace ijon
