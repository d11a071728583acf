// Judges the shortcuts of one executor: snapshots, and a reused process.
//
// Now and then an input that ran by a shortcut runs once more, whole. That audit shows whether the
// shortcut changes what the program does, and how much time it saves. A shortcut is forbidden only
// on evidence, since a program may also differ from run to run by itself.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "execute/executor.h"
#include "model/cost.h"
#include "search/snapshots/reuse_gauge.h"
#include "search/snapshots/snapshot_gauge.h"
#include "search/state/campaign.h"

namespace ijon {

// The same for two runs with the same ending, counts and values.
std::uint64_t digest_of(const Run& run);

class Auditor {
 public:
  struct CostedRun {
    const Run& run;
    Cost cost;
  };
  using RunWhole = std::function<CostedRun(ByteView)>;
  using RunAgain = std::function<const Run&(Shortcut)>;

  Auditor(Campaign& campaign, Executor& executor) : campaign_(campaign), executor_(executor) {}

  // For inputs of about that size and cost; none if they should not run from a snapshot.
  [[nodiscard]] std::optional<CostModel> cost_model_for(std::size_t size, Cost cost) const;
  // What a whole run of that size costs beyond its counted work, in a seeded campaign whose
  // snapshots pay.
  [[nodiscard]] Cost unseen_cost_of(std::size_t size) const;

  // For the next round trip.
  [[nodiscard]] bool wants_reuse() const { return may_reuse_ && !reuse_.is_resting(); }

  // Call one of these two for every run of the executor, in order.
  void note(ByteView input, const Run& run, Cost cost) {
    if (run.shortcut == Shortcut::reuse) return note_reused(input, run, cost);
    reuse_.note_forked();
    if (run.shortcut == Shortcut::snapshot) return note_resumed(input, run, cost);
    snapshots_.note_whole(cost);
  }
  void note_alone() { reuse_.note_process_ended(); }

  // After each round trip: tells the campaign what has happened, and learns of its decisions.
  void follow(SharedState& state);

  [[nodiscard]] bool is_audit_due() const { return sample_.has_value(); }
  void audit(const RunWhole& run_whole);

  // For a run that failed by a shortcut, and whose input has then passed a whole run. If the input
  // keeps failing in just that way, the shortcut is forbidden and this returns true. Otherwise the
  // fault is the program's.
  [[nodiscard]] bool takes_the_blame(const Run& failed, const RunAgain& run_again);

 private:
  struct Sample {
    Bytes input;
    Shortcut shortcut = Shortcut::none;
    std::uint64_t digest = 0;
    // Of the shared state, some time before it ran.
    std::uint32_t revision = 0;
    SharedOrders orders;
    // The rest is for a snapshot.
    Cost cost;
    double nanoseconds = 0;
    std::size_t skipped = 0;
    bool has_streamed = false;  // most of its counted work came before the cut
  };

  void note_reused(ByteView input, const Run& run, Cost cost);
  void note_resumed(ByteView input, const Run& run, Cost cost);
  void follow_snapshots(SharedState& state);
  void weigh_snapshot(const Sample& sample, const CostedRun& whole);
  void plan_reuse_audit(Cost whole);

  Campaign& campaign_;
  Executor& executor_;
  std::optional<Sample> sample_;
  // Copies of the shared state's, from the last `follow`.
  std::uint32_t revision_ = 0;
  SharedOrders orders_;
  bool may_snapshot_ = campaign_.settings().snapshots;
  bool may_reuse_ = campaign_.settings().reuse;
  bool is_reusing_ = false;
  Counters unreported_;

  ReuseGauge reuse_;
  std::uint32_t reuse_audits_ = 0;
  Cost until_reuse_audit_;
  std::optional<std::uint64_t> least_hits_;  // of a reused run: the work that no byte causes

  SnapshotGauge snapshots_;
  PairedCosts times_;  // by the clock, even in a deterministic run
  double lately_saved_ = 0;
  double lately_spent_ = 0;
  std::string_view refusal_;
  bool has_snapshot_news_ = false;
};

}  // namespace ijon
