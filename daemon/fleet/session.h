#pragma once

#include <map>
#include <string>
#include <string_view>

#include "fleet/connection.h"

namespace ijon {

// The server's own error, as printable text that starts with its code: "OOM ...".
struct ServerRefusal : Failure {
  using Failure::Failure;
};

// An error as the failed command gave it, without what the server adds when that command ran in a
// script. It starts with its code.
[[nodiscard]] std::string unwrapped_error(std::string_view error);

// A connection that has logged in and chosen its database. Everything throws `ConnectionLost` or
// `ServerRefusal`.
class RedisSession {
 public:
  RedisSession(const RedisAddress& address, const Wakeup& cancel);

  // Differs after each start of the server, whatever data it has loaded.
  [[nodiscard]] const std::string& run_id();

  // Runs one of scripts.h. Its reply has at least `least` texts.
  RedisWords run(std::string_view script, const RedisWords& keys, RedisWords arguments,
                 std::size_t least = 0);

 private:
  RedisConnection connection_;
  std::string run_id_;
  std::map<std::string_view, std::string> digests_;  // of the scripts that were loaded
};

}  // namespace ijon
