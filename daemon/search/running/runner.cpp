#include "search/running/runner.h"

#include <algorithm>

#include "execute/errors.h"
#include "search/running/tuning.h"
#include "search/state/shared_state.h"

namespace ijon {

Runner::Runner(Campaign& campaign, std::unique_ptr<Executor> executor,
               LazyDiagnoser::Start start_diagnoser)
    : campaign_(campaign),
      executor_(std::move(executor)),
      faults_(campaign, *executor_, observer_, std::move(start_diagnoser)),
      usable_outcome_(campaign.settings().explore_crashes ? Outcome::crash : Outcome::ok),
      is_deterministic_(campaign.settings().deterministic) {
  if (!is_deterministic_) limits_.batch_time = tuning::most_batch_time;
  const Campaign::Access state = campaign.lock();
  const std::uint64_t stamp = executor_->program_stamp();
  if (state->program_stamp.value_or(stamp) != stamp) {
    throw TargetChanged{campaign.settings().command.arguments.front() + " was rebuilt"};
  }
  state->program_stamp = stamp;
  follow_probes(*state);
}

void Runner::follow_probes(SharedState& state) {
  take_probe_tables(state, executor_->probe_tables());
  for (const std::uint32_t number : executor_->take_broken_probe_sites()) {
    const std::uint32_t index = number - IJON_FIRST_PROBE_SITE;
    if (index >= state.sites.size() || state.sites[index].is_automatic) continue;
    const Site& site = state.sites[index].site;
    const std::string name = site.place() + ": " + site.annotation;
    state.warn_once(
        name,
        name + " followed a pointer that was not valid there, and is dropped from that probe");
  }
}

// Tells the observer of the modules and sites that the executor has met since the last call, and
// of the sites that the campaign now ignores.
void Runner::update_observer(SharedState& state) {
  if (std::exchange(generation_, executor_->generation()) != executor_->generation()) {
    observer_ = {};
    revision_ = state.revision - 1;
  }
  if (observer_.module_count() != executor_->modules().size()) {
    observer_.set_modules(executor_->modules());
    std::uint64_t edges = 0;
    for (const Module& module : executor_->modules()) {
      if (module.kind != IJON_MODULE_HINTS) edges += module.edge_count;
    }
    state.total_edges = std::max(state.total_edges, edges);
  }
  if (observer_.site_count() == executor_->sites().size() && revision_ == state.revision) return;
  std::vector<Observer::SiteView> views;
  for (const Site& site : executor_->sites()) {
    const SiteIndex index = state.add_site(site);
    executor_->mute(views.size(), state.sites[index].is_silenced());
    views.push_back({index, site.is_goal(), site.counts_hits(), state.sites[index].is_ignored()});
  }
  observer_.set_sites(std::move(views));
  std::vector<Observer::SiteView> all;
  for (std::size_t index = 0; index < state.sites.size(); index++) {
    const SiteState& known = state.sites[index];
    all.push_back({static_cast<SiteIndex>(index), known.site.is_goal(), known.site.counts_hits(),
                   known.is_ignored()});
  }
  observer_.set_probe_sites(std::move(all));
  observer_.forget_scores();
  revision_ = state.revision;
}

Cost Runner::counted_cost_of(const Run& run, std::size_t size) const {
  if (is_cut_short(run.outcome)) return tuning::counted_timeout;
  const bool has_own_process = run.first_in_process && !executor_->has_trait(IJON_TRAIT_PERSISTENT);
  const std::uint64_t work = tuning::counted_run + tuning::counted_hit * hits_of(run) +
                             tuning::counted_record * run.records.size() +
                             tuning::counted_byte * size +
                             tuning::counted_comparison * run.comparisons.size();
  if (run.is_reused) return Cost{static_cast<double>(work)} + tuning::counted_reuse;
  return Cost{static_cast<double>(work)} + (has_own_process ? tuning::counted_process : Cost{});
}

// Returns how many inputs may run. They are set aside first, so that several workers together never
// pass the budget.
std::size_t Runner::reserve_executions(std::size_t wanted, const RunOptions& options) {
  const std::optional<std::uint64_t> budget = campaign_.settings().max_executions;
  const Campaign::Access state = campaign_.lock();
  if (budget && !options.is_replay) {
    wanted = std::min(wanted, *budget - state->executions - state->promised);
  }
  if (wanted == 0) return 0;
  if (!options.is_replay) state->promised += wanted;
  limits_.timeout = options.is_patient ? state->timeouts.patient()
                                       : state->timeouts.ordinary(options.parent_nanoseconds);
  update_observer(*state);
  executor_->set_probe_orders(options.watch ? options.watch : state->placements.orders);
  return wanted;
}

void Runner::count_executions(std::size_t reserved, std::size_t done, const RunOptions& options) {
  const Campaign::Access state = campaign_.lock();
  follow_probes(*state);
  update_observer(*state);
  if (executor_->has_too_many_sites()) {
    state->warn_once("sites", "the target has more annotations than the " +
                                  std::to_string(IJON_MOST_SITES - 1) +
                                  " that fit, so the rest do nothing");
  }
  for (const std::string& text : executor_->take_warnings()) state->warn_once(text, text);
  Behaviour& behaviour = state->statistics.behaviour();
  behaviour.peak_bytes = std::max<std::uint64_t>(behaviour.peak_bytes, executor_->peak_bytes());
  behaviour.is_persistent = executor_->has_trait(IJON_TRAIT_PERSISTENT);
  behaviour.takes_input_in_memory = executor_->has_trait(IJON_TRAIT_IN_MEMORY);
  if (options.is_replay) return;
  state->promised -= reserved;
  state->executions += done;
  state->statistics.counters().executions += done;
}

std::span<const Run> Runner::execute(const Batch& batch, std::size_t first,
                                     const RunOptions& options) {
  const Cut cut = first < options.cuts.size() ? options.cuts[first] : Cut{};
  if (!options.is_whole && (cut.offset != 0 || executor_->has_snapshots())) {
    return executor_->resume(batch, first, cut, limits_);
  }
  // A batch of whole runs ends before the first that has a cut.
  for (std::size_t index = first + 1; index < options.cuts.size(); index++) {
    if (options.cuts[index].offset == 0) continue;
    limits_.most_inputs = std::min(limits_.most_inputs, index - first);
    break;
  }
  return executor_->run(batch, first, limits_);
}

std::span<const Run> Runner::run(const Batch& batch, std::size_t first, const RunOptions& options) {
  const std::size_t count =
      reserve_executions(std::min(batch.size() - first, most_inputs_), options);
  if (count == 0) return {};
  limits_.most_inputs = count;
  limits_.fresh = faults_.wants_new_process();
  limits_.may_reuse = !options.is_whole && reuse_.is_wanted();
  std::span<const Run> runs;
  try {
    runs = execute(batch, first, options);
  } catch (...) {
    if (!options.is_replay) campaign_.lock()->promised -= count;
    throw;
  }
  if (limits_.interrupted() && runs.back().outcome == Outcome::lost) {
    runs = runs.first(runs.size() - 1);
  }
  const bool was_garbled = generation_ != executor_->generation();
  const std::size_t grown = most_inputs_ + most_inputs_ / tuning::batch_regrowth_divisor + 1;
  most_inputs_ = std::clamp<std::size_t>(was_garbled ? count / tuning::batch_shrink_factor : grown,
                                         1, IJON_MOST_INPUTS);
  if (was_garbled && count > 1) runs = {};
  count_executions(count, runs.size(), options);
  const bool has_own_main = executor_->has_own_main();
  for (std::size_t index = 0; index < runs.size(); index++) {
    const ByteView input = batch[first + index];
    const Cost cost = cost_of(runs[index], input.size());
    spent_ += cost;
    if (has_own_main) reuse_.note(input, runs[index], cost);
    if (runs[index].is_whole) {
      snapshots_.note_whole(cost);
    } else if (runs[index].is_reused) {
      snapshots_.note_reused(runs[index], cost);
    } else {
      snapshots_.note_resumed(*campaign_.lock(), input, {runs[index], cost});
    }
  }
  if (has_own_main) reuse_.follow(*campaign_.lock());
  faults_.note(batch, first, runs, options.is_known_fault);
  return runs;
}

const Run& Runner::run_alone(ByteView input, bool may_interrupt) {
  RunLimits limits = limits_;
  limits.timeout = campaign_.lock()->timeouts.patient();
  if (!may_interrupt) limits.interrupt = nullptr;
  executor_->set_probe_orders(campaign_.lock()->placements.orders);
  const Run& run = executor_->run_alone(input, limits);
  update_observer(*campaign_.lock());
  reuse_.note_alone();
  return run;
}

void Runner::audit_reuse() {
  reuse_.audit([&](ByteView input) -> SnapshotMonitor::CostedRun {
    const Run& run = run_alone(input, true);
    // The fork may show a fault that the reused process did not.
    Batch batch;
    batch.add(input);
    faults_.note(batch, 0, {&run, 1}, false);
    return {run, cost_of(run, input.size())};
  });
}

void Runner::follow_up() {
  if (reuse_.is_audit_due() && !campaign_.finished()) audit_reuse();
  faults_.confirm(
      [this](ByteView input, bool may_interrupt) { return run_alone(input, may_interrupt); },
      spent_);
  if (!snapshots_.is_audit_due() || campaign_.finished()) return;
  snapshots_.audit([&](ByteView input) -> SnapshotMonitor::CostedRun {
    const Run& run = run_alone(input, true);
    return {run, cost_of(run, input.size())};
  });
}

}  // namespace ijon
