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

// Picks out the crashes and hangs that may be new, and has each run again alone before it is saved.
// It keeps what a persistent process has run, for a crash that turns out to need it.
class FaultChecker {
 public:
  struct Exchange {
    const Batch& batch;
    std::size_t first;
    std::span<const Run> runs;
  };
  struct Context {
    bool is_persistent;
    bool is_known_fault;  // stored already: only learn to know it again
  };
  using RunAlone = std::function<Run(ByteView, std::chrono::milliseconds, bool may_interrupt)>;

  void note(Campaign& campaign, const Observer& observer, const Exchange& exchange,
            Context context);
  void confirm(Campaign& campaign, const RunAlone& run_alone, const Observer& observer);

  [[nodiscard]] bool empty() const { return suspects_.empty(); }
  // The history is full, and a new process costs little beside the time that this one has served.
  [[nodiscard]] bool wants_new_process() const;

 private:
  struct Suspect {
    Bytes input;
    Run run;  // without its lists
    FaultMarks marks;
    std::vector<Bytes> earlier;
  };

  void examine(Campaign& campaign, const Observer& observer, const Run& run, ByteView input,
               Context context);
  static void settle(SharedState& state, Suspect& suspect, const Run& again,
                     const FaultMarks& marks);
  [[nodiscard]] bool is_history_full() const;

  std::vector<Suspect> suspects_;
  Observation observation_;
  Batch history_;
  double start_nanoseconds_ = 0;  // that the present process took over its first input
  double life_nanoseconds_ = 0;
  bool is_deterministic_ = false;
};

}  // namespace ijon
