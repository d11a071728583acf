#pragma once

#include <cstdint>
#include <vector>

#include "feedback/fault_map.h"
#include "feedback/observer.h"
#include "model/cost.h"
#include "search/running/campaign_judge.h"
#include "search/running/input_history.h"

namespace ijon {

// Finds the faults that do not end a run: leaks, and writes to a harness's input.
//
// A run that allocates more than it frees may leak, or may only fill a cache. To know takes a check
// of some milliseconds, so only a few such runs are checked: those that take an edge, or leave a
// number of blocks, that none before did, and ever more rarely one of the rest. Where a process
// takes many inputs, a leak can hide behind the freeing of an older block, so there each input that
// is kept is checked too. The judge checks them together. A write to the input is checked on each
// new path.
class LeakChecker {
 public:
  LeakChecker(Campaign& campaign, CampaignJudge& judge) : campaign_(campaign), judge_(judge) {}
  LeakChecker(const LeakChecker&) = delete;
  LeakChecker& operator=(const LeakChecker&) = delete;
  // Inputs that have not been checked go back to the campaign, for another worker.
  ~LeakChecker();

  // Only a run for which this is true needs to be noted. The very first is, for a leak in the
  // program's set-up.
  [[nodiscard]] bool is_of_interest(const Run& run) const {
    return run.surplus != 0 || run.has_modified_input || noted_ == 0;
  }
  void note(const Run& run, ByteView input, const Executor& executor, const Observer& observer,
            const InputHistory& history);

  void note_kept(const SharedBytes& input, const TargetFacts& facts) {
    if (facts.checks_leaks && facts.is_persistent) picked_.push_back(input);
  }

  // Checks what waits, unless the last check was too recent. `spent` is the runner's cost so far.
  void check_when_due(Cost spent);
  void check();

 private:
  [[nodiscard]] bool takes_new_path(const Run& run, const Observer& observer);

  Campaign& campaign_;
  CampaignJudge& judge_;
  KeyMap<bool> seen_;  // the edges and surpluses of the runs that were picked
  Observation observation_;
  std::uint64_t noted_ = 0;
  std::vector<SharedBytes> picked_;
  std::vector<Bytes> context_;         // inputs that ran just before a picked one
  std::vector<SharedBytes> modified_;  // inputs that the harness wrote to
  FaultMap modifying_paths_;
  Cost next_check_;
};

}  // namespace ijon
