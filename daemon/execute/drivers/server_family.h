// Finds a fork server and its children by the ids that they report. Under a wrapper with a PID
// namespace of its own, those ids name other processes here.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "execute/process.h"

namespace ijon {

class ServerFamily {
 public:
  // `leader` is the process that we started: the server itself, or a wrapper.
  ServerFamily(pid_t leader, pid_t reported_server);

  // The server's folder in /proc; unset if that is hidden from us.
  [[nodiscard]] std::optional<std::filesystem::path> server_folder() const;

  [[nodiscard]] ReportedChild server() const { return {server_, server_parent_, leader_}; }
  [[nodiscard]] ReportedChild child(pid_t reported) const;

 private:
  void search(pid_t process, pid_t parent, pid_t reported_server);

  pid_t leader_;
  pid_t server_;
  pid_t server_parent_ = -1;  // -1 unless /proc shows the server
  bool is_nested_ = false;    // in a PID namespace below ours
};

// Whether /proc shows that the process runs another file than `program`. So it is with a script,
// and with a wrapper that has called exec.
[[nodiscard]] bool runs_other_program(const std::filesystem::path& process_folder,
                                      const std::filesystem::path& program);

}  // namespace ijon
