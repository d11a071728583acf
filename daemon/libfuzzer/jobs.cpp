#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iostream>
#include <map>

#include "execute/process.h"
#include "libfuzzer/modes.h"
#include "libfuzzer/playback.h"
#include "support/error.h"
#include "workers/cpu_claim.h"

namespace ijon::libfuzzer {
namespace {

constexpr std::chrono::milliseconds check_interval{20};
// As in a shell, an exit status of this plus N stands for death by signal N.
constexpr int signal_status_base = 128;

std::string log_name(std::int64_t job) { return "fuzz-" + std::to_string(job) + ".log"; }

// Another ijond with the same command line, but for -jobs.
Launch launch_of_a_job(const Invocation& invocation) {
  Launch launch{.program = "/proc/self/exe",
                .arguments = {"ijond", IJON_LIBFUZZER_SWITCH},
                .environment = environment_with({})};
  std::vector<std::string>& words = launch.arguments;
  words.insert(words.end(), invocation.started.begin(), invocation.started.end());
  // This one overrules NAME.options.
  words.emplace_back("-jobs=0");
  std::ranges::copy_if(invocation.wanted, std::back_inserter(words),
                       [](const std::string& word) { return !word.starts_with("-jobs="); });
  return launch;
}

// Returns whether the job succeeded.
bool report_end(std::int64_t job, int wait_status) {
  const int exit_status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status)
                                                 : signal_status_base + WTERMSIG(wait_status);
  print("================== Job " + std::to_string(job) + " exited with exit code " +
        std::to_string(exit_status) + " ============");
  std::ifstream log{log_name(job)};
  // A stream that is handed an empty buffer counts as failed, and would then print nothing more.
  if (log.peek() != EOF) std::cerr << log.rdbuf();
  return exit_status == 0;
}

}  // namespace

int run_jobs(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  const std::size_t workers = flags.workers > 0
                                  ? static_cast<std::size_t>(flags.workers)
                                  : std::max<std::size_t>(usable_cpus().size() / 2, 1);
  Launch launch = launch_of_a_job(invocation);
  std::map<std::int64_t, Process> running;
  bool has_failure = false;
  bool is_stopping = false;
  for (std::int64_t next = 0; !running.empty() || (next < flags.jobs && !is_stopping);) {
    if (!is_stopping && invocation.signals.arrived()) {
      is_stopping = true;
      for (const auto& [job, process] : running) ::kill(process.id(), invocation.signals.number());
    }
    for (; !is_stopping && next < flags.jobs && running.size() < workers; next++) {
      const Descriptor log{
          ::open(log_name(next).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
      if (!log) throw system_failure("cannot write " + log_name(next));
      launch.output = launch.errors = log.get();
      running.try_emplace(next, launch);
    }
    std::this_thread::sleep_for(check_interval);
    for (auto job = running.begin(); job != running.end();) {
      const std::optional<int> ending = job->second.wait();
      if (ending && !report_end(job->first, *ending)) has_failure = true;
      job = ending ? running.erase(job) : std::next(job);
    }
  }
  return has_failure && !invocation.signals.is_interruption() ? status::failed : status::success;
}

}  // namespace ijon::libfuzzer
