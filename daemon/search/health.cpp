#include "search/health.h"

#include <sys/wait.h>

#include "execute/errors.h"
#include "execute/startup.h"
#include "search/state/shared_state.h"

namespace ijon {

void Health::check() {
  constexpr std::uint32_t enough_runs = 200;
  if (is_checked_ || runs_ < enough_runs) return;
  is_checked_ = true;
  const std::size_t kept = workshop_.campaign.lock()->knowledge.queue().size();
  if (has_succeeded_ || kept > (has_returned_ ? 1 : 0) || workshop_.settings.explore_crashes)
    return;

  ExecutorOptions options = workshop_.executor_options("-diagnose");
  options.diagnose = true;
  Executor executor(options);
  const RunLimits limits{.timeout = workshop_.campaign.lock()->knowledge.patient_timeout()};
  const Run run = executor.run_alone(to_bytes(first_input), limits);
  const std::string errors = quote_errors(executor.take_errors());
  const std::string& name = workshop_.settings.command.arguments.front();
  switch (run.outcome) {
    case Outcome::crash:
      throw TargetHopeless{name + " dies on every input, with " + describe_status(run.signal) +
                           "; mend that, or give it a seed that it survives" + errors};
    case Outcome::hang:
      throw TargetHopeless{
          name + " hangs on every input; raise --timeout, or make it end at the end of its input" +
          errors};
    case Outcome::out_of_memory:
      throw TargetHopeless{name + " needs more than --memory-limit on every input; raise it" +
                           errors};
    case Outcome::lost:
      throw TargetHopeless{name + " overwrites its shared memory, or is killed, on every input"};
    case Outcome::ok: break;
  }
  // A program that only turns bad inputs away in silence is healthy.
  if (errors.empty()) return;
  const std::string ending = name + " ends with " + describe_status(W_EXITCODE(run.exit_status, 0));
  if (executor.left_stdin_unread() && !executor.has_trait(IJON_TRAIT_IN_MEMORY)) {
    throw TargetHopeless{
        ending +
        " before it reads its input; check its arguments, and write @@ where it takes a file" +
        errors};
  }
  workshop_.campaign.lock()->warn_once(
      "health", ending + " on every input so far; check its arguments and seeds" + errors);
}

}  // namespace ijon
