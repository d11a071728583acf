#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

#include "execute/executor.h"
#include "feedback/observer.h"
#include "search/running/fault_checker.h"
#include "search/snapshots/snapshot_monitor.h"
#include "search/state/campaign.h"
#include "support/task.h"

namespace ijon {

// How the search wants a batch run.
struct RunOptions {
  bool is_patient = false;  // with the timeout that confirms a hang
  bool is_replay = false;   // it counts as no execution
  bool is_known_fault = false;
  bool is_whole = false;      // never from a snapshot
  std::span<const Cut> cuts;  // by input, where to leave one; the list may end early
};

// An executor at work for a campaign. Whatever runs here is counted against the campaign's budget,
// and watched for crashes and hangs.
class Runner {
 public:
  Runner(Campaign& campaign, ExecutorOptions options, const std::atomic<bool>* interrupt = nullptr);

  // For the runs that follow.
  void attend(int cpu, const std::atomic<bool>* interrupt) {
    limits_.cpu = cpu;
    limits_.interrupt = interrupt;
  }

  // One exchange with the target: runs some inputs from `first` on. Returns no results if the
  // budget is used up or the work is interrupted.
  std::span<const Run> run(const Batch& batch, std::size_t first, RunOptions care = {});

  // Runs them all, pausing after each exchange. Calls `see(index, run)`, in which the run's lists
  // hold.
  template <class See>
  Task run_all(const Batch& batch, See see, RunOptions care = {}) {
    for (std::size_t done = 0; done < batch.size();) {
      for (const Run& each : run(batch, done, care)) see(done++, each);
      co_await Task::Pause{};
    }
  }

  // Runs again what the last exchange left in doubt: crashes, hangs, and now and then a run from a
  // snapshot. Its results then no longer hold.
  void follow_up();

  // Whether the search should learn from a run.
  [[nodiscard]] bool is_usable(const Run& run) const {
    return run.outcome == usable_outcome_ && !run.rejected;
  }
  [[nodiscard]] double cost_of(const Run& run, std::size_t size) const;
  // Of all that has run here.
  [[nodiscard]] double spent() const { return spent_; }

  Executor& executor() { return executor_; }
  [[nodiscard]] const SnapshotMonitor& auditor() const { return auditor_; }
  Observer& observer() { return observer_; }
  [[nodiscard]] const RunLimits& limits() const { return limits_; }

 private:
  void catch_up(SharedState& state);
  std::span<const Run> exchange(const Batch& batch, std::size_t first, const RunOptions& care);
  const Run& run_alone(ByteView input, std::chrono::milliseconds timeout, bool may_interrupt);

  Campaign& campaign_;
  Executor executor_;
  SnapshotMonitor auditor_{campaign_, executor_};
  Observer observer_;
  FaultChecker suspects_;
  RunLimits limits_;
  Outcome usable_outcome_;
  bool is_deterministic_;
  std::uint32_t generation_ = 0;
  std::uint32_t revision_ = 0;
  std::size_t most_inputs_ = IJON_MOST_INPUTS;
  double spent_ = 0;
};

}  // namespace ijon
