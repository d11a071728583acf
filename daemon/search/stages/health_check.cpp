#include "search/stages/health_check.h"

#include <sys/wait.h>

#include "execute/errors.h"
#include "execute/startup.h"
#include "search/state/shared_state.h"

namespace ijon {

void HealthCheck::check() {
  if (is_checked_ || runs_ < tuning::runs_before_health_check) return;
  is_checked_ = true;
  const std::size_t kept = worker_.campaign.lock()->coverage.queue().size();
  if (has_succeeded_ || kept > (has_returned_ ? 1 : 0) || worker_.settings.explore_crashes) return;

  const std::unique_ptr<Executor> executor = worker_.diagnoser("-health")();
  const RunLimits limits{.timeout = worker_.campaign.lock()->timeouts.patient()};
  const Run run = executor->run_alone(to_bytes(first_input), limits);
  const std::string errors = quote_errors(executor->take_errors());
  const std::string& name = worker_.settings.command.arguments.front();
  if (is_fault(run.outcome)) {
    const FaultKind& kind = fault_kind(run.outcome);
    const std::string how = kind.cause.empty() ? ", with " + describe_status(run.signal) : "";
    throw TargetHopeless{name + " " + std::string(kind.on_every_input) + how + "; " +
                         std::string(kind.remedy) + errors};
  }
  if (run.outcome == Outcome::lost) {
    throw TargetHopeless{name + " overwrites its shared memory, or is killed, on every input"};
  }
  // A program that only turns bad inputs away in silence is healthy.
  if (errors.empty()) return;
  const std::string ending = name + " ends with " + describe_status(W_EXITCODE(run.exit_status, 0));
  if (executor->left_input_unread() && !executor->has_trait(IJON_TRAIT_IN_MEMORY)) {
    throw TargetHopeless{
        ending +
        " before it reads its input; check its arguments, and write @@ where it takes a file" +
        errors};
  }
  worker_.campaign.lock()->warn_once(
      "health", ending + " on every input so far; check its arguments and seeds" + errors);
}

}  // namespace ijon
