// The runs of a server. Each plays a session to a copy of a template: it sends a message whenever
// the server is idle, then closes its connections, and ends when the server is idle again.
#pragma once

#include "protocol/session.h"
#include "supervisor/peers.h"
#include "supervisor/scratch.h"
#include "supervisor/startup.h"
#include "supervisor/survey.h"
#include "supervisor/templates.h"
#include "supervisor/tuning.h"
#include "supervisor/waits.h"

namespace ijon::supervisor {

class Runs final : Player::Server {
 public:
  // Freezes the server. Throws `Failure` with words that follow its name.
  Runs(Monitor& monitor, Network& network, Templates& templates, const Scratch& scratch,
       ReadyServer server);

  // Starts ijond's present input in a copy of the snapshot that it names, or else of the base.
  // Returns the copy, or 0 if the server has to be started anew.
  pid_t start();
  // Plays the rest, and leaves a snapshot on the way if ijond wants one. Returns the run's wait
  // status, which is 0 if the server was still alive at the end.
  int play();

  [[nodiscard]] bool keeps(pid_t child) const { return templates_.contains(child); }

 private:
  // What a run from a snapshot needs besides its template.
  struct Snapshot {
    std::size_t offset = 0;  // in the input, of the next message
    std::uint32_t shape = 0;
    std::string latest_reply;
    std::vector<HeldSocket> connection;  // each descriptor that the server has for it
    SocketOptions options;
  };

  Connection connect() override { return peers_.connect(); }
  Connection take_secondary() override {
    return peers_.take_secondary(monitor_.processes(), base_sockets_);
  }
  bool await() override;
  bool wait(bool until_reply) override;
  void note_turn(ByteView message, ByteView reply) override;

  bool freeze_base(pid_t process);
  void renew_base();
  void learn_usual_ending();
  bool prepare_reused();
  bool is_abandoned(int status);
  void begin(ByteView input);
  bool enter_copy(std::size_t number);
  bool converse();
  [[nodiscard]] bool is_at_cut() const;
  bool take_snapshot();
  bool settle();
  void check_helpers();
  void check_idle_server();
  int end();
  void leave();
  [[nodiscard]] bool counts(ijon_cause cause) const;

  Monitor& monitor_;
  Network& network_;
  Templates& templates_;
  const Scratch& scratch_;
  std::list<Lifeline> lifelines_;
  Peers peers_;
  Waits waits_{monitor_, peers_.socket().inode};
  std::string transcript_path_;

  std::set<ino_t> base_sockets_;
  Clock::time_point frozen_at_;
  Clock::duration base_life_{};
  // A reply does not wait for a timer that is further off, since one such runs with no client too.
  std::chrono::milliseconds latest_reply_ = Player::longest_wait;
  bool polls_ = false;       // it looks at its socket between sleeps
  bool must_serve_ = false;  // it waits for another client when one has left
  std::vector<pid_t> helpers_;
  bool is_helper_suspect_ = false;  // the server has ended in a standstill
  std::array<Snapshot, Templates::count> snapshots_;

  bool has_threads_ = false;
  bool owes_fork_ = false;  // to the input that a reused process has abandoned
  std::size_t reused_life_ = tuning::first_reused_runs;
  std::size_t reused_runs_left_ = 0;
  std::pair<std::int32_t, std::uint32_t>
      reused_setting_;  // its core, and the serial of its probes' orders

  // Of the run in progress.
  ijon_session session_{};
  std::size_t secondaries_left_ = 0;
  Conversation conversation_;
  std::optional<Player> player_;
  pid_t copy_ = 0;
  bool is_resumed_ = false;
  bool has_obeyed_ = false;  // a directive
  std::uint32_t shape_ = 0;  // of the last reply
  std::optional<StuckThread> stuck_;
  Clock::time_point deadline_ = Clock::time_point::max();
};

}  // namespace ijon::supervisor
