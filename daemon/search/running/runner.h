#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "execute/executor.h"
#include "feedback/observer.h"
#include "model/cost.h"
#include "search/running/fault_checker.h"
#include "search/running/twins.h"
#include "search/snapshots/auditor.h"
#include "search/state/campaign.h"
#include "search/state/shared_state.h"
#include "support/task.h"

namespace ijon {

// How a stage wants a batch run.
struct RunOptions {
  bool is_patient = false;      // with the longer timeout that confirms a hang
  bool is_replay = false;       // it does not count as an execution
  bool is_import = false;       // it may be longer than --max-len
  bool is_known_fault = false;  // it is saved already, so its fault is only to be remembered
  bool is_whole = false;        // never from a snapshot, or in a reused process
  std::span<const Cut> cuts;    // by input, where to leave a snapshot; the list may end early
  std::optional<double> parent_nanoseconds;  // of the slowest parent, for a shorter timeout
  SharedOrders watch;               // for the probes, in place of the campaign's annotations
  std::uint64_t watched_place = 0;  // the only one whose comparisons CmpLog records; 0 for all
};

// Runs batches in one executor, for one campaign. Every run is counted against the campaign's
// budget and checked for faults, so no stage has to do either.
class Runner {
 public:
  // Throws TargetChanged if the campaign's other executors run another build.
  Runner(Campaign& campaign, std::unique_ptr<Executor> executor,
         const Judge::Start& start_diagnoser);

  // From now on, chosen inputs run on that build too.
  void add_twin(std::unique_ptr<Executor> executor, const Judge::Start& start_diagnoser) {
    if (!twins_) twins_.emplace(campaign_);
    twins_->add(std::move(executor), start_diagnoser);
  }

  // For the runs that follow: the core to move the target to, or -1, and what interrupts them.
  void bind(int cpu, const std::atomic<bool>* interrupt) {
    limits_.cpu = cpu;
    limits_.interrupt = interrupt;
  }

  // One round trip to the target, which runs some of the inputs from `first` on. Returns no results
  // if the budget is used up or the work is interrupted.
  std::span<const Run> run(const Batch& batch, std::size_t first, const RunOptions& options = {});

  // Runs them all, and pauses after each round trip. Calls `see(index, run)` for each; the run's
  // lists hold only during that call.
  template <class See>
  Task run_all(const Batch& batch, See see, RunOptions options = {}) {
    for (std::size_t done = 0; done < batch.size();) {
      for (const Run& each : run(batch, done, options)) see(done++, each);
      co_await Task::Pause{};
    }
  }

  // Runs again what the last round trip left in doubt: faults, and now and then a run by a
  // shortcut. The results of that round trip then no longer hold.
  void follow_up();
  // Gives an input the checks that each kept one gets.
  void check_closely(const SharedBytes& input);
  // For an input that has a value at a bound, where a sanitizer may see a fault on a known path.
  void check_on_twins(const Run& run, ByteView input) {
    if (twins_ && run.outcome == Outcome::ok) twins_->choose(input);
  }
  // Makes the checks that have been put off.
  void wind_up();
  // Finds out whether a saved fault still happens. `run` is that of its input here.
  void recheck(const SavedFault& saved, const Run& run) { faults_.recheck(saved, run); }

  // Whether the search should learn from a run.
  [[nodiscard]] bool is_usable(const Run& run) const {
    return run.outcome == usable_outcome_ && !run.rejected;
  }
  // A run that is not usable has no features and no scores.
  void observe(const Run& run, Observation& observation) const {
    observer_.observe(is_usable(run) ? run : Run{}, observation);
  }
  // `size` is that of the run's input.
  [[nodiscard]] Cost cost_of(const Run& run, std::size_t size) const {
    return is_deterministic_ ? counted_cost_of(run, size) : Cost{run.nanoseconds};
  }
  // Of each run of the last round trip.
  [[nodiscard]] std::span<const Cost> costs() const { return costs_; }
  // Of all that has run here.
  [[nodiscard]] Cost spent() const { return spent_; }
  [[nodiscard]] std::uint64_t run_count() const { return run_count_; }

  Executor& executor() { return *executor_; }
  [[nodiscard]] const Auditor& auditor() const { return auditor_; }
  Observer& observer() { return observer_; }
  [[nodiscard]] const RunLimits& limits() const { return limits_; }

 private:
  [[nodiscard]] Cost counted_cost_of(const Run& run, std::size_t size) const;
  void update_observer(SharedState& state);
  SharedState::Allowance prepare(std::size_t wanted, const RunOptions& options);
  void report(SharedState& state);
  void take_kept(SharedState& state);
  std::span<const Run> execute(const Batch& batch, std::size_t first, const RunOptions& options);
  const Run& run_again(ByteView input, Shortcut shortcut, bool may_interrupt);
  Auditor::CostedRun run_for_audit(ByteView input);

  Campaign& campaign_;
  std::unique_ptr<Executor> executor_;
  Auditor auditor_{campaign_, *executor_};
  Observer observer_;
  FaultChecker faults_;
  std::optional<Twins> twins_;
  RunLimits limits_;
  Outcome usable_outcome_;
  bool is_deterministic_;
  std::uint32_t generation_ = 0;  // of the executor, as the observer knows it
  std::uint32_t revision_ = 0;    // of the shared state, likewise
  std::vector<Cost> costs_;
  Cost spent_;
  std::uint64_t run_count_ = 0;
};

}  // namespace ijon
