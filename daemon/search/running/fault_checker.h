#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <vector>

#include "feedback/fault_map.h"
#include "search/running/leak_checker.h"

namespace ijon {

// Decides which faults to save, in three steps. A run whose stack or path differs from those of
// the faults so far becomes a candidate. It runs again, in a process of its own or else after the
// inputs that came before it. Its diagnosis then says whether the fault is new.
class FaultChecker {
 public:
  using RunAlone = std::function<Run(ByteView, bool may_interrupt)>;

  FaultChecker(Campaign& campaign, const Executor& executor, const Observer& observer,
               LazyDiagnoser::Start start_diagnoser)
      : campaign_(campaign),
        executor_(executor),
        observer_(observer),
        diagnoser_(campaign, std::move(start_diagnoser)) {}

  // `runs` are those of the batch's inputs from `first` on. If `are_saved`, their faults are only
  // to be remembered.
  void note(const Batch& batch, std::size_t first, std::span<const Run> runs, bool are_saved);

  // Settles the candidates, and checks for leaks if that is due. `spent` is the runner's cost.
  void confirm(const RunAlone& run_alone, Cost spent);
  void wind_up() { leaks_.check(); }

  // Finds out whether a saved fault still happens. `run` is that of its input in the fast process.
  void recheck(const SavedFault& saved, const Run& run);

  [[nodiscard]] bool wants_new_process() const {
    return history_.wants_new_process(campaign_.settings().deterministic);
  }

 private:
  struct Candidate {
    SharedBytes input;
    Run run;  // without its lists
    FaultMarks marks;
    std::optional<std::vector<Bytes>> earlier;  // unset if they are not worth a try
  };

  [[nodiscard]] bool is_probably_slow(const Run& run, const FaultMarks& marks) const;
  void examine(const Run& run, ByteView input, bool is_saved);
  [[nodiscard]] bool is_worth_a_history(SharedState& state, const Run& run) const;
  [[nodiscard]] bool needs_diagnosis(Outcome outcome);
  std::optional<Diagnosis> diagnose(std::span<const Bytes> earlier, ByteView input, const Run& run);
  void save_alone(const Candidate& candidate, const Run& again);
  void settle_unrepeated(Candidate& candidate);
  void settle_unrepeated_hang(Candidate& candidate);

  Campaign& campaign_;
  const Executor& executor_;
  const Observer& observer_;
  LazyDiagnoser diagnoser_;
  LeakChecker leaks_{campaign_, diagnoser_};
  InputHistory history_;
  std::vector<Candidate> candidates_;
  Observation observation_;
  Cost spent_;                           // by the runner
  Clock::time_point next_hang_history_;  // when a hang may next be tried with its history
  FaultMap slow_paths_;                  // of runs that timed out, but ended when given more time
  float slowest_nanoseconds_ = 0;        // among those
  Clock::time_point next_slow_run_;
};

}  // namespace ijon
