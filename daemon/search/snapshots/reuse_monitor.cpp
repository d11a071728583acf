#include "search/snapshots/reuse_monitor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "search/snapshots/tuning.h"
#include "search/state/shared_state.h"

namespace ijon {

void ReuseMonitor::weigh_reused_run() {
  credit_ = std::min(credit_ + 1 - (has_process_ ? 0 : tuning::forks_per_reused_process),
                     tuning::most_reuse_credit);
  if (credit_ == tuning::most_reuse_credit) last_rest_ = 0;
  if (credit_ > -tuning::most_reuse_credit) return;
  credit_ = 0;
  rest_ = last_rest_ =
      std::clamp(2 * last_rest_, tuning::least_reuse_rest, tuning::most_reuse_rest);
}

void ReuseMonitor::note(ByteView input, const Run& run, Cost cost) {
  if (!run.is_reused) {
    if (rest_ > 0) rest_--;
    return;
  }
  unreported_runs_++;
  weigh_reused_run();
  // A process's first run cannot show what an earlier one has left behind.
  if (until_audit_ <= Cost{} && !sample_ && has_process_ && run.outcome == Outcome::ok) {
    sample_ = {to_bytes(input), digest_of(run), revision_, orders_};
  }
  until_audit_ -= cost;
  has_process_ = run.outcome == Outcome::ok;
}

void ReuseMonitor::follow(SharedState& state) {
  if (!executor_.has_own_main()) return;
  ReuseStatus& status = state.reuse;
  if (!campaign_.settings().reuse) status.forbid("--always-fork");
  if (status.obstacle.empty()) {
    if (const std::string obstacle = executor_.reuse_obstacle(); !obstacle.empty()) {
      status.forbid(obstacle);
    }
  }
  is_forbidden_ = !status.obstacle.empty();
  if (unreported_runs_ > 0) status.is_in_use = is_wanted();
  state.statistics.counters().reused_runs += std::exchange(unreported_runs_, 0);
  revision_ = state.revision;
  orders_ = state.placements.orders;
  if (is_forbidden_) sample_.reset();
}

void ReuseMonitor::audit(const SnapshotMonitor::RunWhole& run_forked) {
  const Sample sample = *std::exchange(sample_, std::nullopt);
  const SnapshotMonitor::CostedRun forked = run_forked(sample.input);
  // The first audits come soon, since most programs that differ do so at once.
  const double gap = std::min(std::exp2(audits_), 1 / tuning::audit_share);
  if (gap < 1 / tuning::audit_share) audits_++;
  until_audit_ = forked.cost * (gap * (1 + tuning::forks_per_reused_process));
  if (!has_ended_by_itself(forked.run)) return;
  const std::uint64_t digest = digest_of(forked.run);
  // A program whose forked runs differ among themselves shows nothing either way.
  const bool differs = digest != sample.digest && digest == digest_of(run_forked(sample.input).run);
  const Campaign::Access state = campaign_.lock();
  // A site that was muted, or an annotation that was placed, makes any two runs differ.
  if (differs && sample.revision == state->revision && sample.orders == state->placements.orders) {
    state->reuse.forbid("the program behaves differently in a reused process");
  }
  follow(*state);
}

}  // namespace ijon
