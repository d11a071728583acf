#include "search/techniques/health_check.h"

#include <sys/wait.h>

#include "execute/errors.h"
#include "execute/startup.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

// This is no error, since a program that maps its stdin into memory looks the same.
void warn_of_unread_input(const Worker& worker) {
  worker.campaign.lock()->warn_once(
      "health", worker.settings.command.arguments.front() +
                    " does not seem to read its input from stdin, and its coverage has not "
                    "changed; check its arguments, and write @@ where it takes a file");
}

}  // namespace

void HealthCheck::check() {
  if (is_checked_ || runs_ < tuning::runs_before_health_check) return;
  is_checked_ = true;
  const std::size_t kept = worker_.campaign.lock()->coverage().queue().size();
  if (kept > (has_returned_ ? 1 : 0) || worker_.settings.explore_crashes) return;
  if (rejects_all_) {
    worker_.campaign.lock()->warn_once(
        "health",
        "the harness has rejected every mutant so far by returning -1, so the search learns "
        "nothing; give it seeds that it accepts, or return 0");
  } else if (!has_succeeded_) {
    check_failing_target();
  } else if (worker_.runner.executor().left_input_unread()) {
    check_that_input_is_read();
  }
}

// The search's last input may have been empty, so this runs one that is not.
void HealthCheck::check_that_input_is_read() {
  if (worker_.runner.executor().facts().takes_input_in_memory) return;
  const std::unique_ptr<Executor> executor = worker_.diagnoser("-health")(0);
  const RunLimits limits{.timeout = worker_.campaign.lock()->timeouts().patient()};
  executor->run_alone(to_bytes(first_input), limits);
  if (executor->left_input_unread()) warn_of_unread_input(worker_);
}

void HealthCheck::check_failing_target() {
  const std::unique_ptr<Executor> executor = worker_.diagnoser("-health")(0);
  const RunLimits limits{.timeout = worker_.campaign.lock()->timeouts().patient()};
  const Run run = executor->run_alone(to_bytes(first_input), limits);
  const std::string errors = quote_errors(executor->take_details().errors);
  const std::string& name = worker_.settings.command.arguments.front();
  if (is_fault(run.outcome)) {
    const FaultKind& kind = fault_kind(run.outcome);
    const std::string how = kind.cause.empty() ? ", with " + describe_status(run.signal) : "";
    const std::string other_way = worker_.settings.flag_names.way_to_allow(run.outcome);
    throw TargetHopeless{name + " " + std::string(kind.on_every_input) + how + "; " +
                         std::string(kind.remedy) + (other_way.empty() ? "" : ", or " + other_way) +
                         errors};
  }
  const bool is_unread = executor->left_input_unread() && !executor->facts().takes_input_in_memory;
  if (errors.empty()) {
    // A program that only turns bad inputs away in silence is healthy.
    if (is_unread) warn_of_unread_input(worker_);
    return;
  }
  const std::string ending = name + " ends with " + describe_status(W_EXITCODE(run.exit_status, 0));
  if (is_unread) {
    throw TargetHopeless{
        ending +
        " before it reads its input; check its arguments, and write @@ where it takes a file" +
        errors};
  }
  worker_.campaign.lock()->warn_once(
      "health", ending + " on every input so far; check its arguments and seeds" + errors);
}

}  // namespace ijon
