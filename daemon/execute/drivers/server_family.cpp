#include "execute/drivers/server_family.h"

#include <unistd.h>

#include <fstream>
#include <string>

#include "support/text.h"

namespace ijon {
namespace {

// What getpid gives in that process, or -1. The line NSpid has its id in each namespace, and the
// innermost comes last.
pid_t innermost_id(pid_t process) {
  std::ifstream status(process_folder(process) / "status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("NSpid:")) {
      return parse_number<pid_t>(line.substr(line.rfind('\t') + 1)).value_or(-1);
    }
  }
  return -1;
}

}  // namespace

ServerFamily::ServerFamily(pid_t leader, pid_t reported_server)
    : leader_(leader), server_(reported_server) {
  search(leader, ::getpid(), reported_server);
  is_nested_ = server_ != reported_server;
}

// The deepest match wins, since each of two nested wrappers may have the id 1.
void ServerFamily::search(pid_t process, pid_t parent, pid_t reported_server) {
  if (innermost_id(process) == reported_server) {
    server_ = process;
    server_parent_ = parent;
  }
  for (const pid_t child : children_of(process)) search(child, process, reported_server);
}

std::optional<std::filesystem::path> ServerFamily::server_folder() const {
  if (server_parent_ < 0) return std::nullopt;
  return process_folder(server_);
}

ReportedChild ServerFamily::child(pid_t reported) const {
  if (reported <= 0 || (!is_nested_ && reported == server_)) return {0, -1};
  // An id that was not found may be any process of the host, such as 1, so its children are not
  // trusted. The session still tells which processes are the target's.
  if (!is_nested_) return {reported, server_parent_ < 0 ? -1 : server_, leader_};
  for (const pid_t child : children_of(server_)) {
    if (innermost_id(child) == reported) return {child, server_, leader_};
  }
  return {0, -1};
}

bool runs_other_program(const std::filesystem::path& process_folder,
                        const std::filesystem::path& program) {
  std::error_code unknown;
  // Through an overlay the same file has another device, so the paths are compared too.
  const std::filesystem::path running =
      std::filesystem::read_symlink(process_folder / "exe", unknown);
  if (running == std::filesystem::canonical(program, unknown)) return false;
  return !std::filesystem::equivalent(process_folder / "exe", program, unknown) && !unknown;
}

}  // namespace ijon
