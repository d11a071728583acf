#include "service/daemon.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include "control/display.h"
#include "control/server.h"
#include "inspect/crashes/background_triage.h"
#include "service/job_results.h"
#include "service/requests.h"
#include "service/target_registry.h"
#include "support/exit_status.h"
#include "support/text.h"
#include "support/wakeup.h"

namespace ijon {
namespace {

// How often progress is shown: the panel on a terminal, and the check for a due line in a log.
constexpr Seconds panel_interval{0.25};
constexpr Seconds log_check_interval{1};
// The pause between status lines in a log is the daemon's age divided by this, within the bounds
// below, so that a long campaign does not fill the log.
constexpr int age_per_log_pause = 4;
constexpr Seconds shortest_log_pause{4.5};
constexpr Seconds longest_log_pause{600};
constexpr std::size_t title_path_columns = 45;

// The descriptors that the daemon may need: for itself, for each target, and for each fuzzer.
constexpr rlim_t descriptors_of_daemon = 1024;
constexpr rlim_t descriptors_per_target = 4;
constexpr rlim_t descriptors_per_fuzzer = 24;

// Returns a descriptor that is readable once a signal asks us to stop.
Descriptor take_over_signals() {
  sigset_t stopping{};
  ::sigaddset(&stopping, SIGINT);
  ::sigaddset(&stopping, SIGTERM);
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) ::sigaddset(&stopping, SIGHUP);  // ignored under nohup

  // With these two blocked, a closed log or a limit on file sizes makes one write fail instead of
  // killing the daemon.
  sigset_t blocked = stopping;
  ::sigaddset(&blocked, SIGPIPE);
  ::sigaddset(&blocked, SIGXFSZ);
  ::pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  Descriptor signals{::signalfd(-1, &stopping, SFD_CLOEXEC)};
  if (!signals) throw system_failure("cannot watch for signals");
  return signals;
}

// The limit is raised only as far as needed. Targets inherit it, and some of them close every
// descriptor below it, which is slow when it is high.
void raise_descriptor_limit(unsigned jobs) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t wanted =
      descriptors_of_daemon +
      limits::targets * (descriptors_per_fuzzer * rlim_t{jobs} + descriptors_per_target);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(wanted, limit.rlim_max));
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

std::string opening_line(const Plan& plan) {
  const bool drew_seed =
      std::any_of(plan.targets.begin(), plan.targets.end(),
                  [](const TargetPlan& target) { return !target.values.contains("seed"); });
  return counted(plan.targets.size(), "target") + ", " + counted(plan.jobs, "worker") +
         ", output in " + plan.output.string() +
         (plan.redis ? ", fleet at " + plan.redis->public_url() : "") +
         (drew_seed || plan.targets.empty() ? ", --seed " + std::to_string(plan.drawn_seed) : "");
}

// Shows progress: a panel on a terminal, and otherwise lines that grow rarer with time.
class Reporter {
 public:
  Reporter(const Plan& plan, const TargetRegistry& registry, Log& log)
      : plan_(plan), registry_(registry), log_(log) {}

  [[nodiscard]] Instant next_report() const { return next_report_; }

  void report(bool is_last) {
    const Screen screen = screen_of(STDERR_FILENO);
    const Instant now = right_now();
    const Seconds age = now - start_;
    next_report_ = after(now, screen.is_terminal ? panel_interval : log_check_interval);
    const std::vector<TargetRecord> records = registry_.records();
    // If every target failed, the reasons are already in the log. Show no final panel, so that they
    // are the last thing on the screen.
    const auto failed = [](const TargetRecord& it) { return it.state == TargetState::failed; };
    if (is_last && std::all_of(records.begin(), records.end(), failed)) {
      log_.show_panel({});
    } else if (screen.is_terminal) {
      const std::string title = compact_duration(age.count()) + " · " +
                                counted(plan_.jobs, "worker") + " · " +
                                keep_end(printable(plan_.output.string()), title_path_columns);
      log_.show_panel(status_panel(records, title, screen, seconds_since_epoch()));
    } else {
      const bool is_due = is_last || age >= next_lines_;
      if (is_due)
        next_lines_ =
            age + std::clamp(age / age_per_log_pause, shortest_log_pause, longest_log_pause);
      for (const TargetRecord& record : records) {
        const bool replaying =
            record.summary.replay_left > 0 && record.state == TargetState::running;
        if (is_due || replaying) log_.say(status_line(record));
      }
    }
  }

 private:
  const Plan& plan_;
  const TargetRegistry& registry_;
  Log& log_;
  Instant start_ = right_now();
  Instant next_report_ = after(start_, panel_interval);
  Seconds next_lines_{1};
};

}  // namespace

int run_daemon(const Plan& plan, Log& log) {
  const Descriptor signals = take_over_signals();
  raise_descriptor_limit(plan.jobs);
  const OutputLock output{plan.output};
  ControlSocket socket{output.folder()};
  log.say(opening_line(plan));
  if (plan.targets.empty()) log.say("the config names no target; waiting for `ijonctl attach`");

  const Wakeup news;
  std::atomic<bool> stop_requested = false;
  const auto request_stop = [&] {
    stop_requested = true;
    news.ring();
  };
  Workers workers{plan.jobs};
  BackgroundTriage triage;
  const TargetRegistry::Listeners listeners{
      .target_ended = [&] { news.ring(); },
      .crash_saved = [&](const std::string&, const auto& input) { triage.add(input); }};
  std::optional<FleetLink> fleet;
  if (plan.redis) fleet.emplace(*plan.redis, plan.output, log);
  TargetRegistry registry{plan, output.folder(), workers, fleet ? &*fleet : nullptr,
                          log,  listeners};
  std::optional<FleetLink::Running> sharing;
  if (fleet) sharing.emplace(*fleet, [&] { return registry.records(); });
  const ControlServer server{
      socket, [&](const Request& request) { return serve(request, registry, request_stop); }};

  // Each target keeps its own deadline, and may pass it to judge what it owes. This one ends the
  // wait for new targets.
  const Instant deadline = plan.max_time ? after(right_now(), *plan.max_time) : Instant::max();
  Reporter reporter{plan, registry, log};
  while (!stop_requested && !registry.is_done()) {
    registry.split_into_tests();
    const bool is_time_up = right_now() >= deadline;
    if (is_time_up && registry.run_out_of_time()) break;
    if (right_now() >= reporter.next_report()) reporter.report(false);
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(
        std::min(is_time_up ? Instant::max() : deadline, reporter.next_report()) - right_now());
    std::array<pollfd, 2> events{{{signals.get(), POLLIN, 0}, {news.descriptor(), POLLIN, 0}}};
    ::poll(events.data(), events.size(), std::max(0, static_cast<int>(wait.count())));
    if (events[0].revents != 0) break;
    news.clear();
  }
  triage.request_stop();
  const int status = registry.close();
  sharing.reset();
  reporter.report(true);
  const bool is_published = publish_results(plan, registry, output.folder(), log);
  return is_published || status != exit_status::success ? status : exit_status::failed;
}

}  // namespace ijon
