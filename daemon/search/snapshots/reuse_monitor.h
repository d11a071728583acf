#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "execute/executor.h"
#include "search/snapshots/snapshot_monitor.h"
#include "search/state/campaign.h"

namespace ijon {

// Decides whether one executor runs the program's `main` in a reused process, and audits that: now
// and then an input runs once more in a fork, and the two runs are compared.
//
// A reused process ends at each crash and each run that is to be alone, and a new one costs several
// forks. Where that happens too often, reuse rests. Only runs are counted for this, so that a
// seeded campaign repeats.
class ReuseMonitor {
 public:
  ReuseMonitor(Campaign& campaign, const Executor& executor)
      : campaign_(campaign), executor_(executor) {}

  // For the next round trip.
  [[nodiscard]] bool is_wanted() const { return !is_forbidden_ && rest_ == 0; }

  // Call one of these for every run of the executor, in order.
  void note(ByteView input, const Run& run, Cost cost);
  void note_alone() { has_process_ = false; }
  // After each round trip: tells the campaign what has happened, and learns of its decisions.
  void follow(SharedState& state);

  [[nodiscard]] bool is_audit_due() const { return sample_.has_value(); }
  void audit(const SnapshotMonitor::RunWhole& run_forked);

 private:
  struct Sample {
    Bytes input;
    std::uint64_t digest = 0;
    // Of the shared state, some time before it ran.
    std::uint32_t revision = 0;
    SharedOrders orders;
  };

  void weigh_reused_run();

  Campaign& campaign_;
  const Executor& executor_;
  bool is_forbidden_ = !campaign_.settings().reuse;
  bool has_process_ = false;
  std::uint64_t unreported_runs_ = 0;

  int credit_ = 0;          // in forks saved
  std::uint32_t rest_ = 0;  // forked runs that are left of it
  std::uint32_t last_rest_ = 0;

  std::uint32_t audits_ = 0;
  Cost until_audit_;
  std::optional<Sample> sample_;
  std::uint32_t revision_ = 0;
  SharedOrders orders_;
};

}  // namespace ijon
