#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "execute/executor.h"
#include "search/snapshots/snapshot_gauge.h"
#include "search/state/campaign.h"

namespace ijon {

// The feedback of a run that was killed depends on the moment, so it cannot be compared.
bool has_ended_by_itself(const Run& run);
// The same for two runs with the same ending, counts and values.
std::uint64_t digest_of(const Run& run);

// Watches one executor's snapshots. Now and then it audits them: it runs an input that started from
// a snapshot once more from the start. That shows whether snapshots change what the program does,
// and how much time they save.
class SnapshotMonitor {
 public:
  struct CostedRun {
    const Run& run;
    Cost cost;
  };
  using RunWhole = std::function<CostedRun(ByteView)>;

  SnapshotMonitor(Campaign& campaign, Executor& executor)
      : campaign_(campaign), executor_(executor) {}

  // For inputs of about that size and cost; none if they should run whole.
  [[nodiscard]] std::optional<CostModel> cost_model_for(std::size_t size, Cost cost) const;

  void note_whole(Cost cost) { gauge_.note_whole(cost); }
  void note_reused(const Run& run, Cost cost);
  // The executor's last run.
  void note_resumed(SharedState& state, ByteView input, CostedRun resumed);

  [[nodiscard]] bool is_audit_due() const { return sample_.has_value(); }
  void audit(const RunWhole& run_whole);

 private:
  struct Sample {
    Bytes input;
    std::uint64_t digest = 0;
    Cost cost;
    double nanoseconds = 0;
    std::size_t skipped = 0;
    bool has_streamed = false;   // most of its counted work came before the cut
    std::uint32_t revision = 0;  // of the shared state, some time before it ran
  };

  void follow(SharedState& state);

  Campaign& campaign_;
  Executor& executor_;
  SnapshotGauge gauge_;
  PairedCosts times_;                        // by the clock, even in a deterministic run
  std::optional<std::uint64_t> least_hits_;  // of a reused run: the work that no byte causes
  double lately_saved_ = 0;
  double lately_spent_ = 0;
  std::optional<Sample> sample_;
  std::uint32_t revision_ = 0;  // at the last resumed run
  bool is_forbidden_ = !campaign_.settings().snapshots;
};

}  // namespace ijon
