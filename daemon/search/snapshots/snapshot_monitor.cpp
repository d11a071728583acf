#include "search/snapshots/snapshot_monitor.h"

#include <array>
#include <csignal>

#include "search/snapshots/tuning.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

constexpr std::array<const char*, IJON_REFUSAL_COUNT> refusals = {
    "", "this system allows no seccomp filter", "the program seeks in its input",
    "the program has threads", "the program starts other processes"};

}  // namespace

bool has_ended_by_itself(const Run& run) {
  return run.outcome != Outcome::lost && !is_cut_short(run.outcome);
}

std::uint64_t digest_of(const Run& run) {
  std::uint64_t digest =
      ijon_hashint(static_cast<std::uint64_t>(run.outcome), run.signal << 8 | run.exit_status);
  for (const std::uint32_t item : run.edges) digest += ijon_simple_hash(item);
  for (const ijon_record& record : run.records)
    digest += ijon_hash_bytes(0, &record, sizeof record);
  return digest;
}

std::optional<CostModel> SnapshotMonitor::cost_model_for(std::size_t size, Cost cost) const {
  if (is_forbidden_ || !executor_.can_snapshot()) return std::nullopt;
  const Cost unseen = campaign_.settings().deterministic
                          ? tuning::unseen_byte_cost * static_cast<double>(size)
                          : Cost{};
  return gauge_.cost_model_for(size, cost + unseen);
}

void SnapshotMonitor::follow(SharedState& state) {
  is_forbidden_ = !state.snapshots.obstacle.empty();
  if (!is_forbidden_ && !gauge_.is_resting()) return;
  executor_.drop_snapshots();
  state.snapshots.gain = 0;
  // What they found before they were forbidden may still fail, and that is no fault of reuse.
  if (!is_forbidden_) state.snapshots.have_run = false;
  times_ = {};
  sample_.reset();
}

void SnapshotMonitor::note_reused(const Run& run, Cost cost) {
  gauge_.note_reused(cost);
  if (campaign_.settings().deterministic && run.outcome == Outcome::ok) {
    least_hits_ = std::min(least_hits_.value_or(UINT64_MAX), hits_of(run));
  }
}

void SnapshotMonitor::note_resumed(SharedState& state, ByteView input, CostedRun resumed) {
  const ijon_snapshot_order& order = executor_.resumption();
  const Run& run = resumed.run;
  state.snapshots.have_run = true;
  // Counted work cannot tell a slow program from a quick one, and the slow one has more to lose.
  gauge_.set_reusing(state.reuse.is_in_use && !campaign_.settings().deterministic);
  const std::size_t skipped = std::min<std::size_t>(order.skipped, input.size());
  if (run.outcome == Outcome::ok && order.refusal != IJON_REFUSAL_NONE &&
      order.refusal < refusals.size()) {
    state.snapshots.forbid(refusals.at(order.refusal));
  }
  // The filter that stops a run at its cut outlasts an exec, and its handler does not.
  if (run.signal == SIGSYS) state.snapshots.forbid("the program calls exec, or uses SIGSYS itself");
  if (skipped > 0 && gauge_.has_shown_gain()) {
    constexpr double memory = tuning::gain_memory;
    const double saved = times_.saving_per_byte().units() * static_cast<double>(skipped);
    lately_saved_ = memory * lately_saved_ + saved;
    lately_spent_ = memory * lately_spent_ + run.nanoseconds;
    state.snapshots.gain = 1 + lately_saved_ / lately_spent_;
    state.statistics.counters().resumed_runs++;
    state.statistics.counters().seconds_saved += saved / 1e9;
  }
  if (gauge_.note_resumed(resumed.cost) && has_ended_by_itself(run)) {
    const bool has_streamed = std::size_t{2} * order.carried >=
                              hits_of(run) + (state.reuse.is_in_use ? least_hits_.value_or(0) : 0);
    sample_ = {to_bytes(input), digest_of(run), resumed.cost, run.nanoseconds,
               skipped,         has_streamed,   revision_};
  }
  revision_ = state.revision;
  follow(state);
}

void SnapshotMonitor::audit(const RunWhole& run_whole) {
  const Sample sample = *std::exchange(sample_, std::nullopt);
  const CostedRun whole = run_whole(sample.input);
  if (!has_ended_by_itself(whole.run)) return;
  const auto skipped = static_cast<double>(sample.skipped);
  const auto size = static_cast<double>(sample.input.size());
  const Cost unseen = campaign_.settings().deterministic && sample.has_streamed
                          ? tuning::unseen_byte_cost * skipped
                          : Cost{};
  gauge_.note_audit({whole.cost + unseen, sample.cost, skipped, size});
  times_.add({Cost{whole.run.nanoseconds}, Cost{sample.nanoseconds}, skipped, size});
  const std::uint64_t digest = digest_of(whole.run);
  // A program whose whole runs differ among themselves shows nothing either way.
  const bool differs = digest != sample.digest && digest == digest_of(run_whole(sample.input).run);
  const Campaign::Access state = campaign_.lock();
  // A site that was muted or heard again in between makes any two runs differ.
  if (differs && sample.revision == state->revision)
    state->snapshots.forbid("the program behaves differently when its input is cut");
  follow(*state);
}

}  // namespace ijon
