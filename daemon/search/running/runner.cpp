#include "search/running/runner.h"

#include <algorithm>

#include "execute/errors.h"
#include "model/choices.h"
#include "mutate/stretches.h"
#include "search/running/tuning.h"
#include "search/state/shared_state.h"
#include "typed/listing.h"

namespace ijon {

namespace {

// A harness may rely on --max-len and --only-ascii. So whichever stage makes an input that breaks
// them, it does not run, and counts as one that the harness has rejected.
constexpr Run refused{.rejected = true};

// How many of the inputs from `first` on can run together. Seeds and stored inputs run as they are.
std::size_t count_allowed(const Batch& batch, std::size_t first, const SearchSettings& settings,
                          const RunOptions& options) {
  const std::size_t most = std::min<std::size_t>(batch.size() - first, IJON_MOST_INPUTS);
  const bool needs_ascii = settings.only_ascii && !options.is_whole;
  if (options.is_replay || options.is_import ||
      (batch.bytes() <= settings.max_length && !needs_ascii))
    return most;
  for (std::size_t count = 0; count < most; count++) {
    if (batch[first + count].size() <= settings.max_length && !needs_ascii) continue;
    const ByteView input = plain_part(batch[first + count]);
    if (input.size() > settings.max_length ||
        (needs_ascii && !std::ranges::all_of(input, is_ascii_text)))
      return count;
  }
  return most;
}

}  // namespace

Runner::Runner(Campaign& campaign, std::unique_ptr<Executor> executor,
               const Judge::Start& start_diagnoser)
    : campaign_(campaign),
      executor_(std::move(executor)),
      faults_(campaign, *executor_, observer_, auditor_, start_diagnoser),
      usable_outcome_(campaign.settings().explore_crashes ? Outcome::crash : Outcome::ok),
      is_deterministic_(campaign.settings().deterministic) {
  if (!is_deterministic_) limits_.batch_time = tuning::most_batch_time;
  if (!campaign.lock()->accepts_build(executor_->facts().program_stamp))
    throw TargetChanged{campaign.settings().command.arguments.front() + " was rebuilt"};
  const bool is_table_awaited = campaign.lock()->take_probe_tables(executor_->probe_tables());
  if (is_table_awaited) read_probe_table(campaign);
}

// Tells the observer of the modules and sites that the executor has met since the last call, and
// of the sites that the campaign now ignores.
void Runner::update_observer(SharedState& state) {
  if (std::exchange(generation_, executor_->generation()) != executor_->generation()) {
    observer_ = {};
    revision_ = state.revision() - 1;
  }
  if (observer_.module_count() != executor_->modules().size()) {
    observer_.set_modules(executor_->modules());
    state.note_total_edges(count_edges(executor_->modules()));
  }
  if (observer_.site_count() == executor_->sites().size() && revision_ == state.revision()) return;
  std::vector<Observer::SiteView> views;
  for (const Site& site : executor_->sites()) {
    const SiteIndex index = state.add_site(site);
    executor_->mute(views.size(), state.sites()[index].is_silenced());
    views.push_back({index, site.is_goal(), site.counts_hits(), state.sites()[index].is_ignored()});
  }
  observer_.set_sites(std::move(views));
  std::vector<Observer::SiteView> all;
  for (std::size_t index = 0; index < state.sites().size(); index++) {
    const SiteState& known = state.sites()[index];
    all.push_back({static_cast<SiteIndex>(index), known.site.is_goal(), known.site.counts_hits(),
                   known.is_ignored()});
  }
  observer_.set_probe_sites(std::move(all));
  observer_.forget_scores();
  revision_ = state.revision();
}

Cost Runner::counted_cost_of(const Run& run, std::size_t size) const {
  if (is_cut_short(run.outcome)) return tuning::counted_timeout;
  const bool has_own_process = run.first_in_process && !executor_->facts().is_persistent;
  const std::uint64_t work = tuning::counted_run + tuning::counted_hit * hits_of(run) +
                             tuning::counted_record * run.records.size() +
                             tuning::counted_byte * size +
                             tuning::counted_comparison * run.comparisons.size();
  if (run.shortcut == Shortcut::reuse)
    return Cost{static_cast<double>(work)} + tuning::counted_reuse;
  return Cost{static_cast<double>(work)} + (has_own_process ? tuning::counted_process : Cost{});
}

SharedState::Allowance Runner::prepare(std::size_t wanted, const RunOptions& options) {
  const Campaign::Access state = campaign_.lock();
  const SharedState::Allowance allowance = state->allow_runs(wanted, options.is_replay);
  if (allowance.runs == 0) return allowance;
  limits_.timeout = options.is_patient ? state->timeouts().patient()
                                       : state->timeouts().ordinary(options.parent_nanoseconds);
  update_observer(*state);
  executor_->set_probe_orders(options.watch ? options.watch : state->placements().orders);
  return allowance;
}

void Runner::check_closely(const SharedBytes& input) {
  faults_.note_kept(input);
  if (twins_) twins_->note_kept(input);
}

void Runner::take_kept(SharedState& state) {
  for (const SharedBytes& input : state.take_newly_kept()) check_closely(input);
}

void Runner::wind_up() {
  take_kept(*campaign_.lock());
  faults_.wind_up();
  if (twins_) twins_->wind_up();
}

// Tells the campaign what the executor has learnt about the target.
void Runner::report(SharedState& state) {
  const TargetFacts& facts = executor_->facts();
  update_observer(state);
  auditor_.follow(state);
  if (!facts.records_comparisons) take_kept(state);
  if (facts.has_too_many_sites) {
    state.warn_once("sites", "the target has more annotations than the " +
                                 std::to_string(IJON_MOST_SITES - 1) +
                                 " that fit, so the rest do nothing");
  }
  for (const std::string& text : executor_->take_warnings()) state.warn_once(text, text);
  typed::take_step_counts(*executor_, state.statistics().counters().steps);
  Behaviour& behaviour = state.statistics().behaviour();
  behaviour.peak_bytes = std::max<std::uint64_t>(behaviour.peak_bytes, facts.peak_bytes);
  behaviour.is_persistent = facts.is_persistent;
  behaviour.takes_input_in_memory = facts.takes_input_in_memory;
}

std::span<const Run> Runner::execute(const Batch& batch, std::size_t first,
                                     const RunOptions& options) {
  const Cut cut = first < options.cuts.size() ? options.cuts[first] : Cut{};
  Snapshots* const snapshots = options.is_whole || options.watch ? nullptr : executor_->snapshots();
  if (snapshots != nullptr && (cut.offset != 0 || snapshots->holds_any())) {
    return snapshots->resume(batch, first, cut, limits_);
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
  const std::size_t allowed = count_allowed(batch, first, campaign_.settings(), options);
  costs_.clear();
  if (allowed == 0) {
    costs_.push_back(cost_of(refused, batch[first].size()));
    return {&refused, 1};
  }
  const SharedState::Allowance allowance = prepare(allowed, options);
  limits_.most_inputs = allowance.runs;
  if (limits_.most_inputs == 0) return {};
  executor_->watch(options.watched_place);
  limits_.fresh = faults_.wants_new_process();
  limits_.may_reuse = !options.is_whole && auditor_.wants_reuse();
  std::span<const Run> runs;
  try {
    runs = execute(batch, first, options);
  } catch (...) {
    campaign_.lock()->count_runs(allowance, 0);
    throw;
  }
  if (runs.back().outcome == Outcome::lost) runs = runs.first(runs.size() - 1);
  costs_.resize(runs.size());
  Cost spent;
  for (std::size_t index = 0; index < runs.size(); index++) {
    const ByteView input = batch[first + index];
    spent += costs_[index] = cost_of(runs[index], input.size());
    // An audit would run the input without the watch, and so find a difference.
    if (!options.watch || runs[index].shortcut == Shortcut::none)
      auditor_.note(input, runs[index], costs_[index]);
  }
  spent_ += spent;
  run_count_ += runs.size();
  bool is_table_awaited = false;
  {
    const Campaign::Access state = campaign_.lock();
    is_table_awaited = state->take_probe_tables(executor_->probe_tables());
    report(*state);
    state->count_runs(allowance, runs.size());
  }
  if (is_table_awaited) read_probe_table(campaign_);
  faults_.note(batch, first, runs, options.is_known_fault);
  // Seeds, stored inputs and best inputs all ask for a whole run.
  if (twins_ && !options.is_known_fault)
    twins_->note(batch, first, runs, options.is_whole && !options.watch);
  return runs;
}

// With no shortcut, the input has a process of its own. In a reused process it runs twice, since a
// first run there is like a forked one.
const Run& Runner::run_again(ByteView input, Shortcut shortcut, bool may_interrupt) {
  RunLimits limits{.interrupt = may_interrupt ? limits_.interrupt : nullptr,
                   .cpu = limits_.cpu,
                   .may_reuse = shortcut == Shortcut::reuse};
  {
    const Campaign::Access state = campaign_.lock();
    limits.timeout = state->timeouts().patient();
    executor_->set_probe_orders(state->placements().orders);
  }
  Batch batch;
  batch.add(input);
  const Run* run = nullptr;
  if (shortcut == Shortcut::none) {
    run = &executor_->run_alone(input, limits);
  } else if (shortcut == Shortcut::snapshot) {
    run = &executor_->snapshots()->resume(batch, 0, {input.size()}, limits).front();
  } else {
    run = &executor_->run(batch, 0, limits).front();
    if (run->outcome == Outcome::ok) run = &executor_->run(batch, 0, limits).front();
  }
  update_observer(*campaign_.lock());
  auditor_.note_alone();
  return *run;
}

// The whole run may show a fault that the shortcut did not.
Auditor::CostedRun Runner::run_for_audit(ByteView input) {
  const Run& run = run_again(input, Shortcut::none, true);
  Batch batch;
  batch.add(input);
  faults_.note(batch, 0, {&run, 1}, false);
  return {run, cost_of(run, input.size())};
}

void Runner::follow_up() {
  if (auditor_.is_audit_due() && !campaign_.finished())
    auditor_.audit([this](ByteView input) { return run_for_audit(input); });
  faults_.confirm(spent_, limits_.interrupt,
                  [this](ByteView input, Shortcut shortcut) -> const Run& {
                    return run_again(input, shortcut, false);
                  });
  if (twins_) twins_->check(limits_);
}

}  // namespace ijon
