#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <vector>

#include "execute/batch.h"
#include "feedback/fault_map.h"
#include "feedback/observer.h"
#include "search/state/campaign.h"

namespace ijon {

// Decides which faults to save. A fault that may be new becomes a candidate, and is saved only once
// it has run again in a process of its own. The checker also keeps the inputs that a persistent
// process has run, for a crash that turns out to need them.
class FaultChecker {
 public:
  struct Context {
    bool is_persistent;
    bool is_known_fault;  // it is saved already, and is only to be remembered
  };
  using RunAlone = std::function<Run(ByteView, std::chrono::milliseconds, bool may_interrupt)>;

  FaultChecker(Campaign& campaign, const Observer& observer)
      : campaign_(campaign), observer_(observer) {}

  // `runs` are those of the batch's inputs from `first` on.
  void note(const Batch& batch, std::size_t first, std::span<const Run> runs, Context context);

  [[nodiscard]] bool has_candidates() const { return !candidates_.empty(); }
  void confirm(const RunAlone& run_alone);

  // The history is full, and a new process costs little beside the time that this one has served.
  [[nodiscard]] bool wants_new_process() const;

 private:
  struct Candidate {
    Bytes input;
    Run run;  // without its lists
    FaultMarks marks;
    std::vector<Bytes> earlier;
  };

  void examine(const Run& run, ByteView input, Context context);
  static void settle(SharedState& state, Candidate& candidate, const Run& again,
                     const FaultMarks& marks);
  [[nodiscard]] bool is_history_full() const;

  Campaign& campaign_;
  const Observer& observer_;
  std::vector<Candidate> candidates_;
  Observation observation_;
  Batch history_;
  double start_nanoseconds_ = 0;  // that the present process took over its first input
  double life_nanoseconds_ = 0;
};

}  // namespace ijon
