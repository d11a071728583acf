// Runs chosen inputs of one worker on the target's builds with sanitizers. Their faults are the
// campaign's, and their feedback is used only to tell those faults apart.
#pragma once

#include <list>
#include <memory>

#include "execute/executor.h"
#include "search/running/fault_checker.h"
#include "search/running/twin_filter.h"

namespace ijon {

class Twins {
 public:
  explicit Twins(Campaign& campaign) : campaign_(campaign) {}
  Twins(const Twins&) = delete;
  Twins& operator=(const Twins&) = delete;
  // Inputs that have not been checked go back to the campaign, for another worker.
  ~Twins();

  // Throws TargetUnusable if that build has no sanitizer.
  void add(std::unique_ptr<Executor> executor, const Judge::Start& start_diagnoser);

  // `runs` are those of the batch's inputs from `first` on. With `takes_all`, none is left to the
  // filter.
  void note(const Batch& batch, std::size_t first, std::span<const Run> runs, bool takes_all);

  void choose(ByteView input) { chosen_.add(input); }
  // It also gets a check for leaks.
  void note_kept(const SharedBytes& input);

  // Runs what has been chosen. An interrupt leaves the inputs for the next call.
  void check(const RunLimits& limits);
  void wind_up();

 private:
  struct Twin {
    Twin(Campaign& campaign, std::unique_ptr<Executor> started, const Judge::Start& start_diagnoser)
        : executor(std::move(started)),
          auditor(campaign, *executor),
          faults(campaign, *executor, observer, auditor, start_diagnoser) {}

    // Returns false on an interrupt.
    bool run_all(const Batch& batch, RunLimits limits);
    void update_observer();

    std::unique_ptr<Executor> executor;
    Observer observer;
    Auditor auditor;
    FaultChecker faults;
    Cost spent;
  };

  Campaign& campaign_;
  std::list<Twin> twins_;
  TwinFilter filter_;
  Batch chosen_;
};

}  // namespace ijon
