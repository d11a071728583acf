// Runs the server, and waits for it. Meanwhile it answers the server's calls and has the player
// take its replies, since the server might otherwise be blocked on either.
#pragma once

#include <poll.h>

#include <chrono>
#include <map>

#include "protocol.h"
#include "protocol/server.h"
#include "session/player.h"
#include "supervisor/calls.h"
#include "supervisor/processes.h"

namespace ijon::supervisor {

using Clock = std::chrono::steady_clock;

class Monitor {
 public:
  explicit Monitor(ijon_segment& segment);

  [[nodiscard]] ijon_segment& segment() const { return segment_; }
  [[nodiscard]] ijon_server& shared() const {
    return *reinterpret_cast<ijon_server*>(segment_.server);
  }
  [[nodiscard]] Calls& calls() { return calls_; }
  [[nodiscard]] Processes& processes() { return processes_; }
  [[nodiscard]] BlockedCall blocked_call(pid_t thread) {
    return calls_.blocked_call(thread, shared().word_bytes);
  }

  // From here on, a sanitizer's report on stderr gives the run more time.
  void skip_errors();

  // `player` may be null.
  void set_player(Player* player) { player_ = player; }

  // Deals with what comes first within that time. Returns whether anything came.
  bool attend(Clock::duration pause) { return next_event(pause) != Event::none; }

  // Returns true once the server is idle. Returns false at the deadline, or once our child
  // `watched` has ended, unless that is 0.
  bool await_idle(pid_t watched, Clock::time_point deadline = Clock::time_point::max());

  void order(pid_t process, pid_t thread, ijon_thread_order order);
  // The thread that libc knows by this id in the latest copy.
  [[nodiscard]] pid_t real_id(pid_t known) const;

  // From now on a sleep takes no time: it lasts until the sleepers are woken. So a pause after a
  // wrong password costs nothing, and the clock does not decide when a thread in the background
  // runs.
  void hold_sleeps() { holds_sleeps_ = true; }
  [[nodiscard]] bool has_sleepers();
  void wake_sleepers();
  // Takes that much off each sleep, and ends those that have none left. Returns the shortest of the
  // others.
  std::chrono::milliseconds shorten_sleeps(std::chrono::milliseconds time);

 private:
  enum class Event : std::uint8_t { none, server_runs, server_may_be_idle };

  Event next_event(Clock::duration pause);
  void look_for_report();
  long serve_sleep(const Call& call);
  long serve_thread_signal(const Call& call) const;

  ijon_segment& segment_;
  Calls calls_;
  Processes processes_;
  Descriptor errors_;  // the server's stderr, which ijond keeps in a file
  off_t errors_read_ = 0;
  Player* player_ = nullptr;
  std::vector<pollfd> sources_;
  bool holds_sleeps_ = false;
  struct Sleep {
    Call call;
    std::chrono::milliseconds slept{};
  };
  std::map<pid_t, Sleep> sleeps_;  // by thread
};

// Whether the call does nothing but let time pass.
[[nodiscard]] bool is_sleep(const Call& call);

}  // namespace ijon::supervisor
