#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "execute/abilities.h"
#include "execute/batch.h"
#include "execute/decode.h"
#include "execute/probe_channel.h"
#include "execute/run.h"
#include "execute/site.h"
#include "execute/target_facts.h"
#include "execute/watchdog.h"
#include "model/command.h"
#include "model/fault_policy.h"
#include "model/flag_names.h"

namespace ijon {

struct ExecutorOptions {
  Command command;
  std::filesystem::path input_file;  // stands in for `@@`; this executor's own
  std::size_t memory_limit = 0;      // resident bytes; 0: none
  bool annotations = true;
  bool comparisons = false;  // record their operands, which is slower
  bool diagnose = false;     // keep stderr, full sanitizer reports and the stack of a crash
  FaultPolicy faults;
  bool probe_tables = false;  // have the target hand over the tables of its probes
  bool counts_start = false;  // the first run also has the edges of the target's start
  FlagNames flag_names;
};

// Runs inputs in one target, a batch at a time. ProcessExecutor is the real one, and the unit tests
// have a fake. It is for one thread at a time. Any call may throw the errors of execute/errors.h,
// or Failure; the executor is then of no more use.
class Executor {
 public:
  virtual ~Executor() = default;

  // Runs the batch from input `first` on, and returns a result for each of as many inputs as ran:
  // at least one. Each has passed or failed. Only an interrupt makes the last one `lost`. The
  // results hold until the next call.
  virtual std::span<const Run> run(const Batch& batch, std::size_t first,
                                   const RunLimits& limits) = 0;

  // Runs one input in a process that has run no other.
  const Run& run_alone(ByteView input, RunLimits limits) {
    single_.clear();
    single_.add(input);
    limits.fresh = true;
    limits.may_reuse = false;
    return run(single_, 0, limits).front();
  }

  // Each is null if the target does not allow it.
  [[nodiscard]] virtual Snapshots* snapshots() { return nullptr; }
  [[nodiscard]] virtual HarnessMutators* mutators() { return nullptr; }

  // What a program with typed tests shares, and null for any other. It holds until the next run,
  // and like all of the segment it may have anything in it.
  [[nodiscard]] virtual ijon_tests* typed_tests() { return nullptr; }

  // Both are about the last batch.
  virtual RunDetails take_details() { return {}; }
  [[nodiscard]] virtual bool left_input_unread() const { return false; }

  [[nodiscard]] const TargetFacts& facts() const { return facts_; }

  // Indexed by the numbers in a run's records; site 0 is that of plain edges. Both lists grow as
  // the target runs. When the target has to be started anew they start anew too, and the generation
  // rises.
  [[nodiscard]] const std::vector<Site>& sites() const { return sites_; }
  [[nodiscard]] const std::vector<Module>& modules() const { return modules_; }
  [[nodiscard]] std::uint32_t generation() const { return generation_; }

  // As ProbeChannel::tables.
  [[nodiscard]] std::string_view probe_tables() const { return probe_tables_; }

  // What the user should be told about the target, since the last call. A line may come again.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

  // These three choose what the runs that follow record. Without `annotations` the probes stay
  // dormant.
  void set_probe_orders(const SharedOrders& orders) {
    if (orders != orders_) drop_snapshots();
    orders_ = orders;
  }

  // A muted site does nothing in the target.
  void mute(std::size_t site, bool is_muted) {
    muted_.resize(std::max(muted_.size(), site + 1));
    if (muted_[site] != is_muted) drop_snapshots();
    muted_[site] = is_muted;
  }

  // Records only the comparisons at that place; 0 for all.
  void watch(std::uint64_t place) { watched_place_ = place; }

 protected:
  TargetFacts facts_;
  std::vector<Site> sites_{Site{}};
  std::vector<Module> modules_;
  std::uint32_t generation_ = 0;
  std::string_view probe_tables_;
  std::vector<std::string> warnings_;
  SharedOrders orders_;
  std::vector<bool> muted_;
  std::uint64_t watched_place_ = 0;

 private:
  // A snapshot holds what was recorded before it was taken.
  void drop_snapshots() {
    if (Snapshots* const held = snapshots()) held->drop_all();
  }

  Batch single_;
};

// Starts a target. Setting `interrupt`, which may be null, ends the start with TargetLost.
using ExecutorFactory =
    std::function<std::unique_ptr<Executor>(ExecutorOptions, const std::atomic<bool>* interrupt)>;

}  // namespace ijon
