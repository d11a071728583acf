#include "search/snapshots/auditor.h"

#include <cmath>
#include <csignal>

#include "search/snapshots/tuning.h"
#include "search/state/shared_state.h"

namespace ijon {
namespace {

// The feedback of a run that was killed depends on the moment, so it cannot be compared.
bool has_ended_by_itself(const Run& run) {
  return run.outcome != Outcome::lost && !is_cut_short(run.outcome);
}

// The filter that stops a run at its cut outlasts an exec, and its handler does not.
bool has_met_the_snapshot_filter(const Run& run) {
  return run.shortcut == Shortcut::snapshot && run.signal == SIGSYS;
}

std::string manner_of(Shortcut shortcut) {
  return shortcut == Shortcut::reuse ? "in a reused process" : "when its input is cut";
}

}  // namespace

std::uint64_t digest_of(const Run& run) {
  std::uint64_t digest =
      ijon_hashint(static_cast<std::uint64_t>(run.outcome), run.signal << 8 | run.exit_status);
  for (const std::uint32_t item : run.edges) digest += ijon_simple_hash(item);
  for (const ijon_record& record : run.records)
    digest += ijon_hash_bytes(0, &record, sizeof record);
  return digest;
}

std::optional<CostModel> Auditor::cost_model_for(std::size_t size, Cost cost) const {
  if (!may_snapshot_ || executor_.snapshots() == nullptr) return std::nullopt;
  const Cost unseen = campaign_.settings().deterministic
                          ? tuning::unseen_byte_cost * static_cast<double>(size)
                          : Cost{};
  return snapshots_.cost_model_for(size, cost + unseen);
}

Cost Auditor::unseen_cost_of(std::size_t size) const {
  const bool is_hidden =
      campaign_.settings().deterministic && may_snapshot_ && snapshots_.has_shown_gain();
  return is_hidden ? snapshots_.saving_per_byte() * static_cast<double>(size) : Cost{};
}

void Auditor::note_reused(ByteView input, const Run& run, Cost cost) {
  const bool has_passed = run.outcome == Outcome::ok;
  // A process's first run cannot show what an earlier one has left behind.
  if (until_reuse_audit_ <= Cost{} && !sample_ && reuse_.has_process() && has_passed) {
    sample_ = {to_bytes(input), Shortcut::reuse, digest_of(run), revision_, orders_};
  }
  until_reuse_audit_ -= cost;
  unreported_.reused_runs++;
  reuse_.note_reused(has_passed);
  snapshots_.note_reused(cost);
  if (campaign_.settings().deterministic && has_passed) {
    least_hits_ = std::min(least_hits_.value_or(UINT64_MAX), hits_of(run));
  }
}

void Auditor::note_resumed(ByteView input, const Run& run, Cost cost) {
  const Snapshots::Resumption resumption = executor_.snapshots()->last_resumption();
  has_snapshot_news_ = true;
  // Counted work cannot tell a slow program from a quick one, and the slow one has more to lose.
  snapshots_.set_reusing(is_reusing_ && !campaign_.settings().deterministic);
  if (run.outcome == Outcome::ok) refusal_ = resumption.refusal;
  if (has_met_the_snapshot_filter(run)) refusal_ = "the program calls exec, or uses SIGSYS itself";
  if (resumption.skipped > 0 && snapshots_.has_shown_gain()) {
    const double saved = times_.saving_per_byte().units() * static_cast<double>(resumption.skipped);
    lately_saved_ = tuning::gain_memory * lately_saved_ + saved;
    lately_spent_ = tuning::gain_memory * lately_spent_ + run.nanoseconds;
    unreported_.resumed_runs++;
    unreported_.seconds_saved += saved / 1e9;
  }
  if (!snapshots_.note_resumed(cost) || !has_ended_by_itself(run)) return;
  const bool has_streamed =
      2 * resumption.carried_hits >= hits_of(run) + (is_reusing_ ? least_hits_.value_or(0) : 0);
  sample_ = {to_bytes(input), Shortcut::snapshot, digest_of(run), revision_, orders_, cost,
             run.nanoseconds, resumption.skipped, has_streamed};
}

void Auditor::follow_snapshots(SharedState& state) {
  ShortcutTrust& trust = state.trust(Shortcut::snapshot);
  trust.forbid(refusal_);
  may_snapshot_ = !trust.is_forbidden();
  if (unreported_.resumed_runs > 0) trust.set_gain(1 + lately_saved_ / lately_spent_);
  if (may_snapshot_ && !snapshots_.is_resting()) return;
  executor_.snapshots()->drop_all();
  trust.set_gain(0);
  times_ = {};
  if (sample_ && sample_->shortcut == Shortcut::snapshot) sample_.reset();
}

void Auditor::follow(SharedState& state) {
  if (executor_.facts().has_own_main) {
    ShortcutTrust& trust = state.trust(Shortcut::reuse);
    if (!campaign_.settings().reuse) trust.forbid("--always-fork");
    trust.forbid(executor_.facts().reuse_obstacle);
    may_reuse_ = !trust.is_forbidden();
    if (unreported_.reused_runs > 0) trust.set_gain(wants_reuse() ? 1 : 0);
    is_reusing_ = trust.gain() > 0;
    if (!may_reuse_ && sample_ && sample_->shortcut == Shortcut::reuse) sample_.reset();
  }
  if (std::exchange(has_snapshot_news_, false)) follow_snapshots(state);
  Counters& counters = state.statistics().counters();
  counters.reused_runs += std::exchange(unreported_.reused_runs, 0);
  counters.resumed_runs += std::exchange(unreported_.resumed_runs, 0);
  counters.seconds_saved += std::exchange(unreported_.seconds_saved, 0);
  revision_ = state.revision();
  orders_ = state.placements().orders;
}

void Auditor::weigh_snapshot(const Sample& sample, const CostedRun& whole) {
  const auto skipped = static_cast<double>(sample.skipped);
  const auto size = static_cast<double>(sample.input.size());
  const Cost unseen = campaign_.settings().deterministic && sample.has_streamed
                          ? tuning::unseen_byte_cost * skipped
                          : Cost{};
  snapshots_.note_audit({whole.cost + unseen, sample.cost, skipped, size});
  times_.add({Cost{whole.run.nanoseconds}, Cost{sample.nanoseconds}, skipped, size});
  has_snapshot_news_ = true;
}

// The first audits come soon, since most programs that differ do so at once.
void Auditor::plan_reuse_audit(Cost whole) {
  const double gap = std::min(std::exp2(reuse_audits_), 1 / tuning::audit_share);
  if (gap < 1 / tuning::audit_share) reuse_audits_++;
  until_reuse_audit_ = whole * (gap * (1 + tuning::forks_per_reused_process));
}

void Auditor::audit(const RunWhole& run_whole) {
  const Sample sample = *std::exchange(sample_, std::nullopt);
  const CostedRun whole = run_whole(sample.input);
  if (sample.shortcut == Shortcut::reuse) plan_reuse_audit(whole.cost);
  if (!has_ended_by_itself(whole.run)) return;
  if (sample.shortcut == Shortcut::snapshot) weigh_snapshot(sample, whole);

  const std::uint64_t digest = digest_of(whole.run);
  // A program whose whole runs differ among themselves shows nothing either way.
  const bool differs = digest != sample.digest && digest == digest_of(run_whole(sample.input).run);
  const Campaign::Access state = campaign_.lock();
  // A site that was muted, or an annotation that was placed, makes any two runs differ.
  if (differs && sample.revision == state->revision() &&
      sample.orders == state->placements().orders) {
    state->trust(sample.shortcut)
        .forbid("the program behaves differently " + manner_of(sample.shortcut));
  }
  follow(*state);
}

bool Auditor::takes_the_blame(const Run& failed, const RunAgain& run_again) {
  if (failed.shortcut == Shortcut::none) return false;
  if (has_met_the_snapshot_filter(failed)) return true;
  for (int round = 0; round < tuning::rounds_to_blame_a_shortcut; round++) {
    const Run& again = run_again(failed.shortcut);
    if (again.shortcut != failed.shortcut || again.outcome != failed.outcome ||
        again.signal != failed.signal)
      return false;
    if (run_again(Shortcut::none).outcome != Outcome::ok) return false;
  }
  const Campaign::Access state = campaign_.lock();
  state->trust(failed.shortcut)
      .forbid("the program crashed " + manner_of(failed.shortcut) + ", and never in a whole run");
  has_snapshot_news_ |= failed.shortcut == Shortcut::snapshot;
  follow(*state);
  return true;
}

}  // namespace ijon
