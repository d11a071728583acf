#include "supervisor/startup.h"

#include <sys/wait.h>

#include <algorithm>
#include <thread>

#include "supervisor/proc.h"
#include "supervisor/tuning.h"
#include "supervisor/waits.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon::supervisor {
namespace {

class Startup {
 public:
  Startup(Monitor& monitor, const Network& network) : monitor_(monitor), network_(network) {}

  ReadyServer follow(pid_t program) {
    monitor_.processes().add(program);
    const Clock::time_point start = Clock::now();
    for (;; monitor_.attend(tuning::start_pause)) {
      const bool is_idle = monitor_.await_idle(0, Clock::now() + tuning::start_pause);
      tie_new_groups();
      if (is_idle && is_ready()) break;
      reap_children(program);
      const bool is_elsewhere = is_idle && !found_at_ && !others_.empty();
      if (Clock::now() - start > (is_elsewhere ? tuning::idle_start_limit : tuning::start_limit))
        reject(why_not_ready(is_idle));
    }
    require_shim();
    stop_other_workers();
    monitor_.processes().make_helpers_of_all_but(server_.process);
    return std::move(server_);
  }

 private:
  void tie_new_groups() {
    for (const Process& process : monitor_.processes().all()) {
      const pid_t group = ::getpgid(process.id);
      if (group > 0 && groups_.insert(group).second) server_.lifelines.emplace_back().tie(group);
    }
  }

  // Of several sockets, as for IPv4 and IPv6, and of several processes, the first that is waited on
  // is taken. If none is, the youngest process is.
  bool is_ready() {
    bool sleeps = false;
    server_.process = 0;
    server_.socket = {};
    for (const Process& process : monitor_.processes().all()) {
      const std::vector<pid_t> threads = process.live_threads();
      if (threads.empty()) continue;
      // This throws if the process is closed to us, in which case it would seem to have no socket.
      read_memory(threads.front(), 0, &sleeps, sizeof sleeps);
      for (Socket& socket : network_.sockets_of(threads.front())) {
        if (socket.name != network_.wanted_name()) {
          others_.insert(socket.name);
          continue;
        }
        const bool is_awaited = waits_on(monitor_, process, socket.inode);
        if (!is_awaited && server_.process == process.id) continue;
        server_.process = process.id;
        server_.socket = std::move(socket);
        if (is_awaited) return true;
        sleeps = std::ranges::any_of(
            threads, [&](pid_t thread) { return is_sleep(monitor_.blocked_call(thread)); });
        if (!found_at_) found_at_ = Clock::now();
      }
    }
    const Clock::duration limit = sleeps ? tuning::sleeping_start_limit : tuning::idle_start_limit;
    if (server_.process != 0 && Clock::now() - *found_at_ > limit) return true;
    server_.socket = {};  // the server may yet close it, and bind the port anew
    return false;
  }

  // The workers of a pool have one parent, and some may be waiting for their turn at the socket.
  void stop_other_workers() {
    const pid_t parent = monitor_.processes().find(server_.process)->parent;
    std::vector<pid_t> workers;
    for (const Process& process : monitor_.processes().all()) {
      const std::vector<pid_t> threads = process.live_threads();
      if (process.id == server_.process || threads.empty()) continue;
      const auto can_take_client = [&](const Socket& socket) {
        return socket.name == network_.wanted_name() &&
               (process.parent == parent || waits_on(monitor_, process, socket.inode));
      };
      if (std::ranges::none_of(network_.sockets_of(threads.front()), can_take_client)) continue;
      workers.push_back(process.id);
      for (const pid_t thread : threads) monitor_.order(process.id, thread, IJON_THREAD_PARK);
    }
    monitor_.await_idle(0, Clock::now() + tuning::idle_start_limit);
    for (const pid_t worker : workers) monitor_.processes().exclude(worker);
  }

  // A server that goes into the background is our child too, once its parent has ended.
  void reap_children(pid_t program) {
    int status = 0;
    pid_t ended = 0;
    while ((ended = ::waitpid(-1, &status, WNOHANG)) > 0) {
      if (ended == program || status != 0) last_status_ = status;
    }
    if (ended == 0) return;
    reject("ended with " +
           (WIFEXITED(last_status_) ? "exit status " + std::to_string(WEXITSTATUS(last_status_))
                                    : "signal " + std::to_string(WTERMSIG(last_status_))) +
           " before it " + (found_at_ ? "took a client on " : "listened on ") +
           network_.wanted_name() +
           (found_at_ || others_.empty() ? "" : ", though it had bound " + other_names()) +
           "; check that it runs by hand with these arguments, as this user and in the foreground, "
           "and that it needs no connection of its own to start");
  }

  [[nodiscard]] std::string why_not_ready(bool is_idle) const {
    if (!is_idle)
      return "never waits: one of its threads is always running; turn off any busy polling";
    if (others_.empty()) {
      return "never listens on " + network_.wanted_name() +
             "; give it the arguments with which it opens that socket itself, and not from inetd "
             "or systemd";
    }
    return "listens on " + other_names() + ", but not on " + network_.wanted_name() +
           "; name its socket with --socket";
  }

  [[nodiscard]] std::string other_names() const {
    return join(std::vector(others_.begin(), others_.end()), ", ");
  }

  void require_shim() const {
    if (monitor_.shared().word_bytes == 0) throw NotInstrumented{};
  }

  [[noreturn]] void reject(const std::string& reason) const {
    require_shim();
    throw Failure{reason};
  }

  Monitor& monitor_;
  const Network& network_;
  ReadyServer server_;
  std::set<pid_t> groups_{::getpgrp()};
  std::set<std::string> others_;
  std::optional<Clock::time_point> found_at_;  // when the socket was first seen
  int last_status_ = 0;
};

}  // namespace

ReadyServer await_server(Monitor& monitor, const Network& network, pid_t program) {
  return Startup(monitor, network).follow(program);
}

}  // namespace ijon::supervisor
