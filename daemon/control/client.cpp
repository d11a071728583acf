#include "control/client.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <optional>

#include "model/target_name.h"
#include "support/error.h"
#include "support/exit_status.h"
#include "support/files.h"
#include "support/unix_socket.h"

namespace ijon {
namespace {

// A daemon answers a request for its status at once, unless it is suspended.
constexpr int status_timeout_seconds = 10;

enum class Peer : std::uint8_t { any_user, same_user };

bool is_same_user(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return ::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == ::geteuid();
}

// Unset if no such daemon runs, or if it ends before it answers.
std::optional<std::string> send_request(const OutputFolder& output, const Request& request,
                                        Peer peer = Peer::any_user) {
  const Descriptor socket = unix_socket();
  if (!connect_socket(socket, Folder{output.path()}.short_path(OutputFolder::socket_file))) {
    if (errno == ENOENT || errno == ECONNREFUSED) return std::nullopt;
    // The socket of a daemon that was killed is still closed to other users.
    const int cause = errno;
    if (!output.daemon()) return std::nullopt;
    throw system_failure("only its own user may connect to the daemon of " + output.path().string(),
                         cause);
  }
  if (peer == Peer::same_user && !is_same_user(socket)) return std::nullopt;
  // Only these two requests get a time limit. The others may have to wait for a slow target.
  if (request.action == Action::status || request.action == Action::outline) {
    const timeval patience{status_timeout_seconds, 0};
    ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  }
  // A failure to send is ignored: the daemon may have refused already, and its reply says why.
  send_all(socket, encode_request(request));

  std::string line;
  std::array<char, 65536> buffer{};
  while (!line.ends_with('\n')) {
    const ssize_t count = ::recv(socket.get(), buffer.data(), buffer.size(), 0);
    if (count < 0 && errno == EAGAIN) {
      throw Failure{"the daemon of " + output.path().string() +
                    " does not answer; is it suspended?"};
    }
    if (count <= 0) return std::nullopt;
    line.append(buffer.data(), static_cast<std::size_t>(count));
  }
  Reply reply = decode_reply(line);
  if (reply.status == exit_status::wrong_usage) throw UsageError{reply.text};
  if (reply.status != exit_status::success) throw Failure{reply.text};
  return std::move(reply.text);
}

TargetRecord saved_record(const OutputFolder& output, const std::string& name) {
  TargetRecord record{.name = name};
  try {
    record = output.target(name).record().value_or(record);
  } catch (const Failure& damage) {
    record.trouble = damage.what();
  }
  if (record.state != TargetState::failed) record.state = TargetState::stopped;
  record.speed = 0;
  return record;
}

}  // namespace

std::string ask_daemon(const OutputFolder& output, const Request& request) {
  if (auto text = send_request(output, request)) return std::move(*text);
  throw Failure{"no daemon is running in " + output.path().string() + "; start ijond first"};
}

std::vector<TargetRecord> fetch_records(const OutputFolder& output, Action detail) {
  std::vector<TargetRecord> records = decode_records(send_request(output, {detail}).value_or("[]"));
  for (const std::string& name : output.target_names()) {
    if (std::none_of(records.begin(), records.end(),
                     [&](const TargetRecord& record) { return record.name == name; })) {
      records.push_back(saved_record(output, name));
    }
  }
  return records;
}

std::vector<TargetRecord> fetch_trusted_records(const OutputFolder& output) {
  return decode_records(send_request(output, {Action::outline}, Peer::same_user).value_or("[]"));
}

TargetRecord fetch_record(const OutputFolder& output, const std::string& name) {
  std::vector<std::string> names;
  for (TargetRecord& record : fetch_records(output)) {
    if (record.name == name) return std::move(record);
    names.push_back(record.name);
  }
  throw Failure{no_such_target(name, names)};
}

}  // namespace ijon
