#include "supervisor/monitor.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <algorithm>
#include <csignal>

#include "supervisor/proc.h"
#include "supervisor/tuning.h"

namespace ijon::supervisor {
namespace {

using std::chrono::milliseconds;

// At least a millisecond, so that a loop of sleeps lets time pass.
milliseconds length_of_sleep(const Call& call) {
  if (call.name == "poll") return milliseconds{call.integer(2)};
  const std::uint64_t address = call.arguments.at(call.name == "nanosleep"          ? 0
                                                  : call.name.starts_with("clock_") ? 2
                                                                                    : 4);
  const std::size_t width = call.name.ends_with("time64") ? sizeof(std::int64_t) : call.word_bytes;
  std::uint32_t seconds = 0;
  std::uint32_t nanoseconds = 0;
  read_memory(call.thread, address, &seconds, sizeof seconds);
  read_memory(call.thread, address + width, &nanoseconds, sizeof nanoseconds);
  const auto length = std::chrono::seconds{seconds} + std::chrono::nanoseconds{nanoseconds};
  return std::max(std::chrono::ceil<milliseconds>(length), milliseconds{1});
}

}  // namespace

bool is_sleep(const Call& call) {
  if (call.name.starts_with("pselect6")) return call.integer(0) == 0 && call.arguments[4] != 0;
  if (call.name == "poll") return call.integer(1) == 0 && call.integer(2) > 0;
  return call.name.find("nanosleep") != std::string_view::npos;
}

Monitor::Monitor(ijon_segment& segment)
    : segment_(segment), errors_(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) {
  const auto sleep = [this](const Call& call) { return serve_sleep(call); };
  calls_.handle({"nanosleep", "clock_nanosleep", "clock_nanosleep_time64"}, sleep);
  calls_.handle({"pselect6", "pselect6_time64"}, sleep, {{equals(0, 0)}});
  calls_.handle({"poll"}, sleep, {{equals(1, 0)}});
  calls_.handle({"tgkill"}, [this](const Call& call) { return serve_thread_signal(call); });
  // It would close the server's memory to us.
  calls_.skip("prctl", 0, {equals(0, PR_SET_DUMPABLE)});
}

Monitor::Event Monitor::next_event(Clock::duration pause) {
  sources_.assign(1, {calls_.descriptor(), POLLIN, 0});
  if (player_ != nullptr) player_->add_sources(sources_);
  const timespec limit{0, std::chrono::nanoseconds{pause}.count()};
  if (::ppoll(sources_.data(), sources_.size(), &limit, nullptr) <= 0) return Event::none;
  Event event = Event::none;
  for (const pollfd& source : std::span(sources_).subspan(1)) {
    if (source.revents == 0) continue;
    player_->receive(source.fd);
    event = Event::server_may_be_idle;
  }
  if ((sources_.front().revents & POLLIN) == 0) return event;
  return calls_.serve() ? Event::server_runs : Event::server_may_be_idle;
}

// The pauses only say when to look again. What is seen does not depend on them.
bool Monitor::await_idle(pid_t watched, Clock::time_point deadline) {
  Clock::duration pause{};
  for (int quiet_looks = 0;; quiet_looks++) {
    if (quiet_looks < tuning::yields) {
      ::sched_yield();
      pause = {};
    } else {
      pause = std::clamp<Clock::duration>(2 * pause, tuning::first_pause, tuning::longest_pause);
    }
    if (quiet_looks > 0) look_for_report();
    const Event event = next_event(pause);
    const bool is_idle = event != Event::server_runs && processes_.are_idle() && !attend({});
    const Process* process = is_idle ? processes_.find(watched) : nullptr;
    const bool is_alive = process != nullptr && process->threads.front().state != 'Z';
    if (watched != 0 && !is_alive && has_ended(watched)) return false;
    if (is_idle) return true;
    if (Clock::now() > deadline) return false;
    if (event != Event::none) quiet_looks = -1;
  }
}

void Monitor::skip_errors() {
  struct stat facts{};
  if (::fstat(errors_.get(), &facts) == 0) errors_read_ = facts.st_size;
}

// Naming a report's frames can take longer than the timeout. In this phase ijond allows what it
// does for a start.
void Monitor::look_for_report() {
  std::array<char, 4096> text;
  for (ssize_t size = text.size();
       size == std::ssize(text) && segment_.control.phase == IJON_PHASE_RUNNING;) {
    size = std::max<ssize_t>(::pread(errors_.get(), text.data(), text.size(), errors_read_), 0);
    errors_read_ += size;
    const std::string_view written(text.data(), size);
    for (const std::string_view mark : {"Sanitizer: ", ": runtime error: "}) {
      if (written.find(mark) != std::string_view::npos)
        segment_.control.phase = IJON_PHASE_STARTING;
    }
  }
}

void Monitor::order(pid_t process, pid_t thread, ijon_thread_order order) {
  const BlockedCall call = order == IJON_THREAD_REWIND ? BlockedCall{} : blocked_call(thread);
  siginfo_t signal{};
  signal.si_signo = IJON_ORDER_SIGNAL;
  signal.si_code = SI_QUEUE;
  signal.si_errno = static_cast<int>(call.number);
  signal.si_uid = order;
  signal.si_value.sival_ptr = reinterpret_cast<void*>(call.arguments[0]);
  signal.si_pid = ijon_call_site(call.stack, call.instruction);
  ::syscall(SYS_rt_tgsigqueueinfo, process, thread, IJON_ORDER_SIGNAL, &signal);
}

pid_t Monitor::real_id(pid_t known) const {
  const auto threads = std::span(shared().threads)
                           .first(std::min<std::size_t>(shared().thread_count, IJON_MOST_THREADS));
  const auto found =
      std::ranges::find(threads, known, [](const auto& thread) { return thread.known; });
  return found == threads.end() ? known : found->real;
}

// libc's own signals, which lie below SIGRTMIN, are ignored unless they come from within the
// process.
long Monitor::serve_thread_signal(const Call& call) const {
  const pid_t thread = real_id(call.integer(1));
  const int signal = call.integer(2);
  if (thread == call.integer(1) || (signal >= IJON_ORDER_SIGNAL && signal < SIGRTMIN))
    return proceed;
  // The caller has its answer first, since it may be the thread that the signal interrupts.
  calls_.answer(call.id, ::tgkill(call.integer(0), thread, 0) == 0 ? 0 : -errno);
  ::tgkill(call.integer(0), thread, signal);
  return held;
}

long Monitor::serve_sleep(const Call& call) {
  if (!holds_sleeps_ || !is_sleep(call)) return proceed;
  // An order interrupts a sleep, which then comes again as a new call.
  sleeps_[call.thread].call = call;
  return held;
}

bool Monitor::has_sleepers() {
  std::erase_if(sleeps_,
                [&](const auto& sleep) { return !calls_.is_pending(sleep.second.call.id); });
  return !sleeps_.empty();
}

void Monitor::wake_sleepers() {
  for (const auto& [thread, sleep] : std::exchange(sleeps_, {})) calls_.answer(sleep.call.id, 0);
}

milliseconds Monitor::shorten_sleeps(milliseconds time) {
  milliseconds shortest = milliseconds::max();
  if (!has_sleepers()) return shortest;
  for (auto entry = sleeps_.begin(); entry != sleeps_.end();) {
    Sleep& sleep = entry->second;
    const milliseconds left = length_of_sleep(sleep.call) - (sleep.slept += time);
    const bool has_woken = left.count() <= 0 && calls_.answer(sleep.call.id, 0);
    if (!has_woken) shortest = std::min(shortest, left);
    entry = has_woken ? sleeps_.erase(entry) : std::next(entry);
  }
  return shortest;
}

}  // namespace ijon::supervisor
