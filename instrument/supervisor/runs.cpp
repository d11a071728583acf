#include "supervisor/runs.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <tuple>

#include "protocol/reply_shape.h"
#include "supervisor/fork_server.h"
#include "supervisor/proc.h"
#include "supervisor/timekeeper.h"
#include "supervisor/tuning.h"
#include "support/error.h"

namespace ijon::supervisor {
namespace {

using std::chrono::milliseconds;

bool asks_for_secondary(ijon_message message) {
  const std::optional<Directive> directive = read_directive({message.bytes, message.size});
  return directive && directive->kind == Directive::Kind::secondary;
}

}  // namespace

Runs::Runs(Monitor& monitor, Network& network, Templates& templates, const Scratch& scratch,
           ReadyServer server)
    : monitor_(monitor),
      network_(network),
      templates_(templates),
      scratch_(scratch),
      lifelines_(std::move(server.lifelines)),
      peers_(network, std::move(server.socket)) {
  if (const char* path = ::secure_getenv("IJON_TRANSCRIPT")) transcript_path_ = path;
  monitor.hold_sleeps();
  network.end_start();
  const Process* const process = monitor.processes().find(server.process);
  polls_ = process != nullptr && !waits_on(monitor, *process, peers_.socket().inode);
  if (!freeze_base(server.process)) {
    throw Failure{
        "cannot be copied for each run: it has cancelled a thread while it started, or the program "
        "that takes its clients was not built with ijon-cc"};
  }
  // It stays, frozen, since its parent may be watching it.
  monitor.processes().exclude(server.process);
  scratch.keep();
  learn_usual_ending();
}

// ---- The base ----

bool Runs::freeze_base(pid_t process) {
  const Process* const found = monitor_.processes().find(process);
  has_threads_ = found != nullptr && found->threads.size() > 1;
  monitor_.shared().shortest_timeout = UINT32_MAX;
  if (monitor_.shared().waiting_process != 0)
    latest_reply_ = std::min(latest_reply_, milliseconds{monitor_.shared().wait} / 2);
  if (!templates_.freeze(process, 0, {peers_.socket().inode})) return false;
  base_sockets_.clear();
  for (const HeldSocket& socket : sockets_held_by(templates_.process_of(0)))
    base_sockets_.insert(socket.inode);
  frozen_at_ = Clock::now();
  // The timeouts of sleeps and of condition variables are not known.
  const milliseconds timeout{has_threads_ || polls_ ? 0 : monitor_.shared().shortest_timeout};
  base_life_ = std::max(timeout, tuning::base_life);
  return true;
}

// Lets a copy see its waits time out, and freezes that in the base's place. The snapshots are as
// old, and go. If the copy does not wait for a client again, the base stays.
void Runs::renew_base() {
  for (std::size_t number = 1; number < Templates::count; number++) templates_.end(number);
  const Clock::time_point now = Clock::now();
  const Clock::time_point deadline = now + tuning::renewal_limit;
  monitor_.shared().elapsed = std::chrono::duration_cast<milliseconds>(now - frozen_at_).count();
  const pid_t copy = peers_.begin_run() ? templates_.copy(0) : 0;
  bool is_ready = copy != 0 && monitor_.await_idle(copy, deadline);
  monitor_.shared().elapsed = 0;
  if (is_ready && polls_) {
    monitor_.wake_sleepers();
    is_ready = monitor_.await_idle(copy, deadline);
  }
  is_ready =
      is_ready && monitor_.processes().count_all_but_helpers() == 1 &&
      (polls_ || waits_on(monitor_, *monitor_.processes().find(copy), peers_.socket().inode));
  if (!is_ready || !freeze_base(copy)) base_life_ = 2 * (now - frozen_at_);
  if (copy != 0) kill_and_reap(copy);
}

// A server that serves one client and ends is not at fault for that. So the least possible session
// shows what it does when its client has left.
void Runs::learn_usual_ending() {
  ijon_server& shared = monitor_.shared();
  shared.usual_exit = IJON_EXIT_UNKNOWN;
  deadline_ = Clock::now() + tuning::idle_start_limit;
  begin(as_bytes(peers_.socket().type == SOCK_DGRAM ? "\n" : ""));
  const bool is_idle = enter_copy(0) && converse();
  if (is_idle && peers_.is_waiting(nullptr) && polls_) {
    throw Failure{
        "has bound " + network_.wanted_name() +
        ", but never takes a client there; it may be waiting for a connection of its own, "
        "which --socket does not allow"};
  }
  must_serve_ = is_idle && (polls_ || !waits_.find_standstill().waiting);
  const bool has_exited = copy_ != 0 && has_ended(copy_);
  const int status = end();
  shared.usual_exit = has_exited && WIFEXITED(status) ? IJON_EXIT_AFTER_CLIENT : IJON_EXIT_NEVER;
  deadline_ = Clock::time_point::max();
  helpers_ = monitor_.processes().live_helpers();
  // The fork server takes our other children for helpers, unless they end now.
  for (const Process& process : monitor_.processes().all()) {
    if (!process.is_helper && process.id != copy_) kill_and_reap(process.id);
  }
}

// ---- A run ----

pid_t Runs::start() {
  // Only an abandoned run comes here again.
  if (monitor_.segment().control.is_spent != 0) return 0;
  ijon_segment& segment = monitor_.segment();
  ijon_snapshot_order& order = segment.control.snapshot;
  for (std::size_t number = 1; number < Templates::reused; number++) {
    if ((order.kept >> number & 1U) == 0) templates_.end(number);
  }
  scratch_.reset();
  if (monitor_.shared().has_fixed_clock == 0 && Clock::now() - frozen_at_ > base_life_) {
    segment.control.phase = IJON_PHASE_STARTING;
    renew_base();
    scratch_.reset();
    ijon_restart_session();
  }
  const bool reuses = prepare_reused();
  std::size_t size = 0;
  const std::uint8_t* const input = ijon_session_input(&size);
  begin({input, size});
  const std::size_t from = order.from;
  is_resumed_ = from != 0 && from < Templates::reused && templates_.process_of(from) != 0 &&
                session_.form == IJON_SESSION_STORED && !ijon_session_has_choices() &&
                enter_copy(from);
  if (is_resumed_) {
    session_.offset = order.skipped = snapshots_.at(from).offset;
  } else if (reuses && enter_copy(Templates::reused)) {
    segment.control.run_flags |= IJON_RESULT_REUSED;
  } else {
    enter_copy(0);
  }
  return copy_;
}

// Returns whether this run is to use the reused process.
bool Runs::prepare_reused() {
  ijon_segment& segment = monitor_.segment();
  ijon_control& control = segment.control;
  const std::pair setting{control.cpu, segment.probes.serial};
  if (reused_runs_left_ == 0 || setting != reused_setting_ ||
      (control.fresh != 0 && control.done == 0)) {
    templates_.end(Templates::reused);
  }
  if (std::exchange(owes_fork_, false) || segment.reuse.is_wanted == 0) return false;
  if (has_threads_) segment.reuse.obstacle = IJON_OBSTACLE_THREADS;
  if (segment.reuse.obstacle != IJON_OBSTACLE_NONE) return false;
  if (templates_.process_of(Templates::reused) == 0) {
    control.phase = IJON_PHASE_STARTING;
    templates_.make_reused();
    reused_setting_ = setting;
    reused_runs_left_ =
        std::exchange(reused_life_, std::min(2 * reused_life_, tuning::most_reused_runs));
    ijon_restart_session();
  }
  reused_runs_left_--;
  segment.reuse.is_abandoned = 0;
  return templates_.process_of(Templates::reused) != 0;
}

// For a reused process that has ended. The kernel kills one whose call is trapped while it has
// SIGSYS blocked.
bool Runs::is_abandoned(int status) {
  ijon_reuse& reuse = monitor_.segment().reuse;
  if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGSYS) return reuse.is_abandoned != 0;
  reuse.obstacle = IJON_OBSTACLE_SIGNALS;
  return true;
}

void Runs::begin(ByteView input) {
  session_ = ijon_open_session(input.data(), input.size());
  secondaries_left_ = 0;
  ijon_message message{};
  for (ijon_session ahead = session_; ijon_next_message(&ahead, &message);) {
    secondaries_left_ += asks_for_secondary(message) ? 1 : 0;
  }
  conversation_ = {};
  stuck_.reset();
  is_resumed_ = has_obeyed_ = false;
}

bool Runs::enter_copy(std::size_t number) {
  ijon_control& control = monitor_.segment().control;
  const Snapshot& snapshot = snapshots_.at(number);
  monitor_.set_player(nullptr);
  player_.emplace(static_cast<Player::Server&>(*this),
                  transcript_path_.empty() ? nullptr : &conversation_);
  copy_ = control.child = monitor_.shared().waiting_process = 0;
  if (!peers_.begin_run()) return false;
  peers_.expect_secondary(secondaries_left_ > 0);
  monitor_.skip_errors();
  shape_ = snapshot.shape;
  auto [first, accepted] = snapshot.offset == 0 ? std::pair{peers_.connect(), Descriptor{}}
                                                : peers_.connect_and_accept();
  if (!first.socket || (!accepted && !snapshot.connection.empty())) return false;
  player_->begin(std::move(first), snapshot.latest_reply);

  const int server_end = accepted.get();
  copy_ = control.child = templates_.copy(number, [&](const Call& report) {
    if (snapshot.offset != 0 && control.snapshot.taken_at == 0)
      control.snapshot.carried = report.integer(2);
    snapshot.options.apply_to(server_end);
    for (const HeldSocket& held : snapshot.connection) {
      ::fcntl(server_end, F_SETFL, held.flags & O_NONBLOCK);
      monitor_.calls().give(report, server_end, held.number, held.flags);
    }
  });
  monitor_.set_player(&*player_);
  return copy_ != 0;
}

int Runs::play() {
  const std::uint32_t done = monitor_.segment().control.done;
  const std::uint32_t comparison_start =
      done == 0 ? 0 : monitor_.segment().results[(done - 1) % IJON_MOST_INPUTS].comparison_end;
  const bool is_idle = converse() && settle();
  if (is_idle) check_idle_server();
  check_helpers();
  const bool is_reused = copy_ != 0 && copy_ == templates_.process_of(Templates::reused);
  if (is_reused && is_idle && monitor_.segment().faults.cause == IJON_CAUSE_NONE) {
    // It comes first, since the server must not see its connections reset.
    monitor_.set_player(nullptr);
    templates_.rewind_reused();
    leave();
    return 0;
  }
  const bool has_exited = copy_ != 0 && has_ended(copy_);
  const int status = end();
  if (is_reused) templates_.forget(Templates::reused);
  if (is_reused && is_abandoned(status)) {
    // With no run in progress, the fork server begins the same input again.
    monitor_.segment().control.phase = IJON_PHASE_IDLE;
    monitor_.segment().control.comparison_end = comparison_start;
    owes_fork_ = true;
    return 0;
  }
  if (has_exited && WIFEXITED(status) && counts(IJON_CAUSE_EXIT) &&
      ijon_is_exit_a_fault(&monitor_.shared(), WEXITSTATUS(status))) {
    monitor_.segment().faults.cause = IJON_CAUSE_EXIT;
  }
  if (!transcript_path_.empty())
    std::ofstream(transcript_path_) << as_text(transcript_of(conversation_));
  return status;
}

// Returns whether the server is alive, and idle, at the end.
bool Runs::converse() {
  if (!(is_resumed_ ? monitor_.await_idle(copy_) : player_->await_greeting())) return false;
  for (ijon_message message{}; ijon_next_message(&session_, &message);) {
    const ByteView bytes{message.bytes, message.size};
    monitor_.shared().message_number++;
    has_obeyed_ |= is_directive(bytes);
    if (!player_->play(bytes) || (is_at_cut() && !take_snapshot())) return false;
    if (asks_for_secondary(message)) peers_.expect_secondary(--secondaries_left_ > 0);
  }
  return player_->finish();
}

bool Runs::await() {
  for (int wakings = 0; monitor_.await_idle(copy_, deadline_); wakings++) {
    if (wakings == tuning::most_wakings || !monitor_.has_sleepers()) return true;
    const bool owes_reply = wakings == 0 && !player_->has_reply();
    if (!owes_reply && !peers_.is_waiting(player_->current())) return true;
    monitor_.wake_sleepers();
  }
  // It may have replied just before it ended.
  while (!transcript_path_.empty() && Clock::now() < deadline_ && monitor_.attend({})) continue;
  return false;
}

// Most sessions end with no reply, so there the server is asked nothing. Only a process with a
// fixed clock has told of its first timer by itself.
bool Runs::wait(bool until_reply) {
  const ijon_server& shared = monitor_.shared();
  const milliseconds limit = until_reply ? latest_reply_ : Player::longest_wait;
  Timekeeper time(monitor_, copy_, deadline_, false);
  for (int timers = 0; time.passed() < limit; timers++) {
    const milliseconds left = limit - time.passed();
    if (until_reply && (shared.waiting_process == 0 || milliseconds{shared.wait} > left ||
                        player_->has_reply() || timers == tuning::most_timers_before_a_reply))
      break;
    if (!time.pass(until_reply ? milliseconds{shared.wait} : std::min(time.next_step(), left)))
      return false;
  }
  return true;
}

void Runs::note_turn(ByteView message, ByteView reply) {
  const std::uint32_t shape =
      ijon_shape_of_reply({message.data(), message.size()}, {reply.data(), reply.size()});
  ijon_note_reply_shape(shape, std::exchange(shape_, shape));
}

// Whether a fault of that kind would be the run's first, and is not to be ignored.
bool Runs::counts(ijon_cause cause) const {
  const ijon_faults& faults = monitor_.segment().faults;
  return faults.cause == IJON_CAUSE_NONE && (faults.ignored >> cause & 1U) == 0;
}

// Gives a server whose clients have left all the time that it needs to wait for the next. Returns
// whether it is still alive. One that loops instead keeps us here, until ijond ends the hang.
bool Runs::settle() {
  Timekeeper time(monitor_, copy_, deadline_, true);
  // A signal, as for a sample of the stack, makes it look awake. So a recovery must be seen twice.
  for (bool was_waiting = false;;) {
    const auto [deadlocked, waiting] = waits_.find_standstill();
    const bool is_waiting = waiting && must_serve_ && !(polls_ && monitor_.has_sleepers());
    stuck_ = deadlocked;
    if (stuck_ || (!std::exchange(was_waiting, is_waiting) && !is_waiting)) return true;
    const milliseconds step = is_waiting ? time.next_step() : milliseconds{};
    if (step == milliseconds::max()) {
      stuck_ = waits_.find_standstill().waiting;
      return true;
    }
    if (!time.pass(step)) break;
  }
  is_helper_suspect_ = true;
  return false;
}

// No copy brings a helper back or frees a stuck one, so the server is then started anew. A signal
// may be the server's own way to end one, and the shim has reported any crash.
void Runs::check_helpers() {
  ijon_segment& segment = monitor_.segment();
  for (const pid_t helper : helpers_) {
    const Process* const process = monitor_.processes().find(helper);
    const bool has_ended = process == nullptr || process->live_threads().empty();
    if (has_ended || stuck_ || is_helper_suspect_)
      segment.control.is_spent = segment.control.stop = 1;
    const int status = has_ended ? status_of_zombie(helper) : 0;
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0 && counts(IJON_CAUSE_EXIT))
      segment.faults.cause = IJON_CAUSE_EXIT;
  }
}

void Runs::check_idle_server() {
  ijon_segment& segment = monitor_.segment();
  if (stuck_ && counts(IJON_CAUSE_DEADLOCK)) {
    monitor_.order(stuck_->process, stuck_->thread, IJON_THREAD_REPORT_DEADLOCK);
    monitor_.await_idle(copy_);
    if (counts(IJON_CAUSE_DEADLOCK)) segment.faults.cause = IJON_CAUSE_DEADLOCK;
  } else if (counts(IJON_CAUSE_LEAK) && segment.faults.is_thorough != 0 &&
             (segment.control.traits & IJON_TRAIT_LEAKS) != 0) {
    // The check is not the server's work, and so has the time of a start.
    segment.control.phase = IJON_PHASE_STARTING;
    const std::vector<pid_t> threads = monitor_.processes().find(copy_)->live_threads();
    for (const pid_t thread : std::span(threads).subspan(1))
      monitor_.order(copy_, thread, IJON_THREAD_SHOW_STACK);
    if (!monitor_.await_idle(copy_)) return;
    monitor_.order(copy_, threads.front(), IJON_THREAD_CHECK_LEAKS);
    monitor_.await_idle(copy_);
  }
}

int Runs::end() {
  const bool is_alive = copy_ != 0 && !has_ended(copy_);
  const int status = copy_ == 0 ? SIGKILL : kill_and_reap(copy_);
  leave();
  return is_alive && status == SIGKILL ? 0 : status;
}

void Runs::leave() {
  monitor_.set_player(nullptr);
  player_.reset();
  // This drops the sleeps of threads that have ended.
  std::ignore = monitor_.has_sleepers();
}

// ---- Snapshots ----

// Whether ijond wants a snapshot at this boundary: the last one that is not past its cut.
bool Runs::is_at_cut() const {
  const ijon_snapshot_order& order = monitor_.segment().control.snapshot;
  ijon_session ahead = session_;
  ijon_message next{};
  return order.into != 0 && order.taken_at == 0 && ahead.form == IJON_SESSION_STORED &&
         !ijon_session_has_choices() && ahead.offset > order.skipped && ahead.offset <= order.cut &&
         (!ijon_next_message(&ahead, &next) || ahead.offset > order.cut);
}

// The run then goes on in a copy. Returns false if that fails.
bool Runs::take_snapshot() {
  ijon_snapshot_order& order = monitor_.segment().control.snapshot;
  const std::size_t number = order.into;
  const Connection* const client = player_->current();
  if (monitor_.processes().count_all_but_helpers() > 1) order.refusal = IJON_REFUSAL_PROCESSES;
  // A copy gets one new connection, so the run must have no other, and nothing in that one to lose.
  if (order.refusal != IJON_REFUSAL_NONE || number >= Templates::reused || has_obeyed_ ||
      peers_.has_server_connected() || client == nullptr || client->is_closed_by_server ||
      peers_.is_waiting(client) || secondaries_left_ > 0) {
    return true;
  }
  Snapshot snapshot{session_.offset, shape_, player_->latest_reply(), sockets_held_by(copy_)};
  std::erase_if(snapshot.connection,
                [&](const HeldSocket& held) { return base_sockets_.contains(held.inode); });
  std::set<ino_t> new_sockets;
  for (const HeldSocket& held : snapshot.connection) new_sockets.insert(held.inode);
  if (new_sockets.size() != (client->type == SOCK_DGRAM ? 0 : 1)) return true;
  if (!new_sockets.empty())
    snapshot.options =
        SocketOptions{network_.borrow(copy_, snapshot.connection.front().number).get()};

  new_sockets.insert(peers_.socket().inode);
  if (!templates_.freeze(copy_, number, {new_sockets.begin(), new_sockets.end()})) return true;
  order.taken = templates_.process_of(number);
  order.taken_at = snapshot.offset;
  snapshots_.at(number) = std::move(snapshot);
  kill_and_reap(copy_);
  return enter_copy(number) && monitor_.await_idle(copy_);
}

}  // namespace ijon::supervisor
