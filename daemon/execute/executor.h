#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "execute/batch.h"
#include "execute/decode.h"
#include "execute/probe_channel.h"
#include "execute/run.h"
#include "execute/snapshot_table.h"
#include "execute/watchdog.h"
#include "model/command.h"
#include "model/fault_policy.h"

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
};

// Runs inputs in one target, a batch at a time. ProcessExecutor is the real one, and the unit tests
// have a fake. It is for one thread at a time. Any call may throw the errors of execute/errors.h,
// or Failure; the executor is then of no more use.
class Executor {
 public:
  virtual ~Executor() = default;

  // Runs the batch from input `first` on, and returns a result for each of as many inputs as ran:
  // at least one. The results hold until the next call.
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

  // True for a program with a fork server that takes one input and exits: no harness, and no
  // server.
  [[nodiscard]] virtual bool has_own_main() const { return false; }
  // Why such a program has a fork for each input despite `may_reuse`. Empty if none is known yet.
  [[nodiscard]] virtual std::string reuse_obstacle() const { return {}; }

  // True for a program with a fork server that reads one input from a stream.
  [[nodiscard]] virtual bool can_snapshot() const { return false; }
  // Runs that input from the snapshot of its longest prefix, and leaves one at or before the cut.
  virtual std::span<const Run> resume(const Batch& batch, std::size_t index, Cut /*cut*/,
                                      const RunLimits& limits) {
    return run(batch, index, limits);
  }
  // What became of the last such run. The fields that the shim wrote are unchecked.
  [[nodiscard]] const ijon_snapshot_order& resumption() const { return resumption_; }
  [[nodiscard]] virtual bool has_snapshots() const { return false; }
  // Their processes end with the next run.
  virtual void drop_snapshots() {}

  // Has the harness's own mutators add up to `order.wanted` inputs to `made`. `given` is as
  // ijon_mutation_order says. Returns false if they crashed or hung.
  virtual bool mutate(const Batch& /*given*/, ijon_mutation_order /*order*/,
                      const RunLimits& /*limits*/, Batch& /*made*/) {
    return true;
  }

  // Indexed by the numbers in a run's records; site 0 is that of plain edges. Both lists grow as
  // the target runs. After the target has written over its segment they start anew, and the
  // generation rises.
  [[nodiscard]] const std::vector<Site>& sites() const { return sites_; }
  [[nodiscard]] const std::vector<Module>& modules() const { return modules_; }
  [[nodiscard]] std::uint32_t generation() const { return generation_; }

  // The traits are those of protocol.h. A program that has the header alone has none.
  [[nodiscard]] bool has_trait(std::uint32_t trait) const { return (traits_ & trait) != 0; }
  [[nodiscard]] bool has_too_many_sites() const { return has_too_many_sites_; }
  // The program has a leak checker, and leaks are not ignored.
  [[nodiscard]] virtual bool checks_leaks() const { return false; }
  [[nodiscard]] virtual bool records_comparisons() const { return false; }
  // What the user should be told about the target, since the last call. A line may come again.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }
  // The most that one of its processes was seen to have resident.
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }
  // Differs between two builds of the program.
  [[nodiscard]] virtual std::uint64_t program_stamp() const { return 0; }

  // These three are as in ProbeChannel. Without `annotations` the probes stay dormant.
  virtual void set_probe_orders(const SharedOrders& /*orders*/) {}
  [[nodiscard]] virtual std::string_view probe_tables() const { return {}; }
  virtual std::vector<std::uint32_t> take_broken_probe_sites() { return {}; }

  // A muted site does nothing in the target.
  virtual void mute(std::size_t /*site*/, bool /*muted*/) {}
  // Records only the comparisons at that place; 0 for all.
  void watch(std::uint64_t place) { watched_place_ = place; }

  // With `diagnose`, these three are about the last batch.
  virtual std::string take_errors() { return {}; }
  [[nodiscard]] virtual std::vector<Stack> crash_stacks() const { return {}; }
  [[nodiscard]] virtual bool left_input_unread() const { return false; }

 protected:
  std::vector<Site> sites_{Site{}};
  std::vector<Module> modules_;
  std::vector<std::string> warnings_;
  std::uint32_t generation_ = 0;
  std::uint32_t traits_ = 0;
  bool has_too_many_sites_ = false;
  std::size_t peak_bytes_ = 0;
  std::uint64_t watched_place_ = 0;
  ijon_snapshot_order resumption_{};

 private:
  Batch single_;
};

// Starts a target. Setting `interrupt`, which may be null, ends the start with TargetLost.
using ExecutorFactory =
    std::function<std::unique_ptr<Executor>(ExecutorOptions, const std::atomic<bool>* interrupt)>;

}  // namespace ijon
