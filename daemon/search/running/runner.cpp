#include "search/running/runner.h"

#include <algorithm>
#include <functional>

#include "execute/errors.h"
#include "search/state/shared_state.h"

namespace ijon {

Runner::Runner(Campaign& campaign, ExecutorOptions options, const std::atomic<bool>* interrupt)
    : campaign_(campaign),
      executor_(std::move(options), interrupt),
      usable_outcome_(campaign.settings().explore_crashes ? Outcome::crash : Outcome::ok),
      is_deterministic_(campaign.settings().deterministic) {
  if (!is_deterministic_) limits_.batch_time = std::chrono::milliseconds{10};
  const Campaign::Access state = campaign.lock();
  if (state->program_stamp.value_or(executor_.program_stamp()) != executor_.program_stamp()) {
    throw TargetChanged{campaign.settings().command.arguments.front() + " was rebuilt"};
  }
  state->program_stamp = executor_.program_stamp();
}

// Brings the observer into line with what the executor has met, and with the sites that are
// ignored.
void Runner::catch_up(SharedState& state) {
  const bool is_anew = std::exchange(generation_, executor_.generation()) != executor_.generation();
  if (is_anew) observer_ = {};
  if (observer_.module_count() != executor_.modules().size()) {
    observer_.set_modules(executor_.modules());
    std::uint64_t edges = 0;
    for (const Module& module : executor_.modules()) edges += module.edge_count;
    state.total_edges = std::max(state.total_edges, edges);
  }
  Knowledge& knowledge = state.knowledge;
  if (observer_.site_count() == executor_.sites().size() && revision_ == knowledge.revision())
    return;
  std::vector<Observer::SiteView> views;
  for (const Site& site : executor_.sites()) {
    const SiteIndex id = knowledge.source_of(site);
    executor_.mute(views.size(), knowledge.source(id).is_silenced());
    views.push_back({id, site.is_goal(), site.counts_hits(), knowledge.source(id).is_ignored()});
  }
  observer_.set_sites(std::move(views));
  observer_.forget_scores();
  revision_ = knowledge.revision();
}

double Runner::cost_of(const Run& run, std::size_t size) const {
  if (!is_deterministic_) return run.nanoseconds;
  if (run.outcome == Outcome::hang || run.outcome == Outcome::out_of_memory) return 1e9;
  const std::uint64_t hits = hits_of(run) + 2 * run.records.size();
  const double process =
      run.first_in_process && !executor_.has_trait(IJON_TRAIT_PERSISTENT) ? 2e5 : 0;
  return process + static_cast<double>(100 + 2 * hits + 2 * size + 20 * run.comparisons.size());
}

std::span<const Run> Runner::exchange(const Batch& batch, std::size_t first,
                                      const RunOptions& care) {
  const Cut cut = first < care.cuts.size() ? care.cuts[first] : Cut{};
  if (!care.is_whole && (cut.offset != 0 || executor_.has_snapshots())) {
    return executor_.resume(batch, first, cut, limits_);
  }
  // A batch of whole runs ends before the first that has a cut.
  for (std::size_t index = first + 1; index < care.cuts.size(); index++) {
    if (care.cuts[index].offset == 0) continue;
    limits_.most_inputs = std::min(limits_.most_inputs, index - first);
    break;
  }
  return executor_.run(batch, first, limits_);
}

std::span<const Run> Runner::run(const Batch& batch, std::size_t first, RunOptions care) {
  const std::optional<std::uint64_t> budget = campaign_.settings().max_executions;
  std::size_t count = std::min(batch.size() - first, most_inputs_);
  {
    const Campaign::Access state = campaign_.lock();
    if (budget && !care.is_replay)
      count = std::min(count, *budget - state->executions - state->promised);
    if (count == 0) return {};
    if (!care.is_replay) state->promised += count;
    limits_.timeout =
        care.is_patient ? state->knowledge.patient_timeout() : state->knowledge.timeout();
    catch_up(*state);
  }
  limits_.most_inputs = count;
  limits_.fresh = suspects_.wants_new_process();
  std::span<const Run> runs;
  try {
    runs = exchange(batch, first, care);
  } catch (...) {
    if (!care.is_replay) campaign_.lock()->promised -= count;
    throw;
  }
  if (limits_.interrupted() && runs.back().outcome == Outcome::lost)
    runs = runs.first(runs.size() - 1);
  // A run that garbles the segment takes its whole batch with it, so batches shrink around such
  // runs.
  most_inputs_ = generation_ != executor_.generation()
                     ? std::max<std::size_t>(count / 4, 1)
                     : std::min<std::size_t>(most_inputs_ + most_inputs_ / 8 + 1, IJON_MOST_INPUTS);
  if (generation_ != executor_.generation() && count > 1) runs = {};
  {
    const Campaign::Access state = campaign_.lock();
    catch_up(*state);
    if (executor_.has_too_many_sites()) {
      state->warn_once("sites", "the target has more annotations than the " +
                                    std::to_string(IJON_MOST_SITES - 1) +
                                    " that fit, so the rest do nothing");
    }
    if (!care.is_replay) {
      state->promised -= count;
      state->executions += runs.size();
      state->knowledge.counters().executions += runs.size();
    }
  }
  for (std::size_t index = 0; index < runs.size(); index++) {
    const ByteView input = batch[first + index];
    const double cost = cost_of(runs[index], input.size());
    spent_ += cost;
    if (runs[index].is_whole) {
      auditor_.note_whole(cost);
    } else {
      auditor_.note_resumed(*campaign_.lock(), input, {runs[index], cost});
    }
  }
  suspects_.note(campaign_, observer_, {batch, first, runs},
                 {executor_.has_trait(IJON_TRAIT_PERSISTENT), care.is_known_fault});
  return runs;
}

const Run& Runner::run_alone(ByteView input, std::chrono::milliseconds timeout,
                             bool may_interrupt) {
  RunLimits limits = limits_;
  limits.timeout = timeout;
  if (!may_interrupt) limits.interrupt = nullptr;
  const Run& run = executor_.run_alone(input, limits);
  catch_up(*campaign_.lock());
  return run;
}

void Runner::follow_up() {
  if (!suspects_.empty()) {
    suspects_.confirm(campaign_, std::bind_front(&Runner::run_alone, this), observer_);
  }
  if (!auditor_.is_due() || campaign_.finished()) return;
  auditor_.audit([&](ByteView input) -> SnapshotMonitor::Priced {
    const std::chrono::milliseconds timeout = campaign_.lock()->knowledge.patient_timeout();
    const Run& run = run_alone(input, timeout, true);
    return {run, cost_of(run, input.size())};
  });
}

}  // namespace ijon
