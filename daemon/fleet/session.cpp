#include "fleet/session.h"

#include <algorithm>
#include <iterator>

#include "support/text.h"

namespace ijon {
namespace {

// A server's error is cut to this length for the log.
constexpr std::size_t longest_error_bytes = 160;
// The text "run_id:" and 40 hexadecimal digits.
constexpr std::size_t run_id_field_bytes = 47;

RedisWords accepted(RedisReply reply, std::size_t least = 1) {
  if (reply.is_error) {
    const std::string text = unwrapped_error(reply.texts.front()).substr(0, longest_error_bytes);
    const std::string advice =
        text.starts_with("NOAUTH") ? " Give the password in IJON_REDIS_PASSWORD" : "";
    throw ServerRefusal{printable(text) + advice};
  }
  if (reply.texts.size() < least) throw ConnectionLost{"its reply is too short"};
  return std::move(reply.texts);
}

// Some errors quote the command, and so the password: the server's words are not passed on.
std::string login_trouble(std::string_view error) {
  if (error.starts_with("ERR max number of clients")) return "the server is at its maxclients";
  if (error.starts_with("DENIED")) return "the server is in protected mode";
  if (error.find("without any password configured") != std::string_view::npos) {
    return "a password was given, but the server has none";
  }
  return "the server does not accept this user and password";
}

}  // namespace

// Redis 7 adds to the end: "READONLY ... script: DIGEST, on @user_script:5."
// Redis 6.2 adds to the start, with the place once or twice:
// "ERR Error running script (call to f_DIGEST): @user_script:5: @user_script: 5: -READONLY ..."
std::string unwrapped_error(std::string_view error) {
  constexpr std::size_t nowhere = std::string_view::npos;
  if (!error.starts_with("ERR Error running script")) {
    return std::string{error.substr(0, error.find(" script: "))};
  }
  constexpr std::string_view place = "user_script:";
  if (const std::size_t last = error.rfind(place); last != nowhere) {
    error.remove_prefix(last + place.size());
    error.remove_prefix(std::min(error.find_first_not_of("0123456789: -"), error.size()));
  }
  error = error.substr(0, error.find_last_not_of(' ') + 1);
  const std::string_view code = error.substr(0, error.find(' '));
  const bool has_code = code.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == nowhere;
  return (has_code ? "" : "ERR ") + std::string{error};
}

RedisSession::RedisSession(const RedisAddress& address, const Wakeup& cancel)
    : connection_(address, cancel) {
  if (!address.user.empty() || !address.password.empty()) {
    RedisWords login{"AUTH", address.password};
    if (!address.user.empty()) login.insert(login.begin() + 1, address.user);
    const RedisReply reply = connection_.call(login);
    if (reply.is_error) throw ServerRefusal{"AUTH failed: " + login_trouble(reply.texts.front())};
  }
  if (address.database != 0) {
    accepted(connection_.call({"SELECT", std::to_string(address.database)}));
  }
}

const std::string& RedisSession::run_id() {
  if (run_id_.empty()) {
    const std::string facts = accepted(connection_.call({"INFO", "server"})).front();
    const std::size_t start = facts.find("run_id:");
    if (start == std::string::npos) throw ConnectionLost{"it does not tell its run_id"};
    run_id_ = facts.substr(start, run_id_field_bytes);
  }
  return run_id_;
}

RedisWords RedisSession::run(std::string_view script, const RedisWords& keys, RedisWords arguments,
                             std::size_t least) {
  RedisWords command{"EVALSHA", digests_[script], std::to_string(keys.size())};
  command.insert(command.end(), keys.begin(), keys.end());
  std::move(arguments.begin(), arguments.end(), std::back_inserter(command));
  if (!command[1].empty()) {
    RedisReply reply = connection_.call(command);
    if (!reply.is_error || !reply.texts.front().starts_with("NOSCRIPT")) {
      return accepted(std::move(reply), least);
    }
  }
  command[1] = digests_[script] =
      accepted(connection_.call({"SCRIPT", "LOAD", std::string{script}})).front();
  return accepted(connection_.call(command), least);
}

}  // namespace ijon
