#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "feedback/fault_map.h"
#include "search/running/campaign_judge.h"
#include "search/running/leak_checker.h"
#include "search/snapshots/auditor.h"

namespace ijon {

// Decides which faults to save. A run whose stack or path differs from those of the faults so far
// becomes a candidate. The judge settles it, and its diagnosis says whether the fault is new. A
// crash that does not come back is saved as not repeated, unless the auditor shows that a shortcut
// caused it.
class FaultChecker {
 public:
  // For the auditor.
  using RunAgain = std::function<const Run&(ByteView, Shortcut)>;

  FaultChecker(Campaign& campaign, const Executor& executor, const Observer& observer,
               Auditor& auditor, const Judge::Start& start_diagnoser)
      : campaign_(campaign),
        executor_(executor),
        observer_(observer),
        auditor_(auditor),
        judge_(campaign, start_diagnoser) {}
  FaultChecker(const FaultChecker&) = delete;
  FaultChecker& operator=(const FaultChecker&) = delete;
  // An error can leave candidates. Crashes among them are saved, and the rest go back to the
  // campaign.
  ~FaultChecker();

  // `runs` are those of the batch's inputs from `first` on. If `are_saved`, their faults are only
  // to be remembered.
  void note(const Batch& batch, std::size_t first, std::span<const Run> runs, bool are_saved);

  void note_kept(const SharedBytes& input) { leaks_.note_kept(input, executor_.facts()); }

  // Settles the candidates, and checks for leaks if that is due. `spent` is the runner's cost.
  // A timeout may be left for later, as it is on the interrupt.
  void confirm(Cost spent, const std::atomic<bool>* interrupt, const RunAgain& run_again = {});
  void wind_up();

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

  [[nodiscard]] bool is_probably_slow(const Candidate& candidate) const;
  void put_off(Candidate candidate);
  void examine(const Run& run, ByteView input, bool is_saved);
  [[nodiscard]] bool is_worth_a_history(SharedState& state, const Run& run) const;
  // Returns false on the interrupt.
  bool settle(const Candidate& candidate, const std::atomic<bool>* interrupt,
              const RunAgain& run_again);
  [[nodiscard]] bool is_worth_saving(const Candidate& candidate, const Fault& fault,
                                     const RunAgain& run_again);
  void clear(const Candidate& candidate);
  void check_on_base(const Candidate& candidate);
  void save(Fault fault);

  Campaign& campaign_;
  const Executor& executor_;
  const Observer& observer_;
  Auditor& auditor_;
  CampaignJudge judge_;
  LeakChecker leaks_{campaign_, judge_};
  InputHistory history_{executor_.facts().sanitizers != 0};
  std::deque<Candidate> candidates_;
  std::deque<Candidate> waiting_;  // timeouts that were put off
  bool has_dropped_timeouts_ = false;
  // With a base build: crashes on known paths, since a new bug may end just as an old one does.
  std::deque<Candidate> familiar_;
  std::set<std::uint32_t> stacks_of_the_change_;
  Observation observation_;
  Clock::time_point next_hang_history_;  // when a hang may next be tried with its history
  FaultMap slow_paths_;                  // of runs that timed out, but ended when given more time
  float slowest_nanoseconds_ = 0;        // among those
  Clock::time_point next_slow_run_;
};

}  // namespace ijon
