#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "execute/drivers/driver.h"
#include "execute/executor.h"

namespace ijon {

// The executor of a real program. It owns the shared segment and checks all that it reads there,
// and it leaves the program's processes to a Driver.
//
// A run can write over the segment or end the fork server, and the results of its whole batch are
// then lost. The target is started anew, and the inputs of that batch run one at a time. An input
// that does it again has a fault.
class ProcessExecutor final : public Executor, private Snapshots, private HarnessMutators {
 public:
  // Starts the target.
  explicit ProcessExecutor(ExecutorOptions options, const std::atomic<bool>* interrupt = nullptr);

  std::span<const Run> run(const Batch& batch, std::size_t first, const RunLimits& limits) override;

  [[nodiscard]] Snapshots* snapshots() override;
  [[nodiscard]] HarnessMutators* mutators() override;
  [[nodiscard]] ijon_tests* typed_tests() override {
    return (*segment_)->tests.is_present != 0 ? &(*segment_)->tests : nullptr;
  }
  RunDetails take_details() override;
  [[nodiscard]] bool left_input_unread() const override {
    return launcher_.delivery().was_left_unread();
  }

 private:
  std::span<const Run> resume(const Batch& batch, std::size_t index, Cut cut,
                              const RunLimits& limits) override;
  [[nodiscard]] Resumption last_resumption() const override { return resumption_; }
  [[nodiscard]] bool holds_any() const override { return !snapshots_.empty(); }
  void drop_all() override { snapshots_.clear(); }
  bool mutate(const Batch& given, const Order& wanted, const RunLimits& limits,
              Batch& made) override;

  [[nodiscard]] bool has_trait(std::uint32_t trait) const { return (traits_ & trait) != 0; }
  void start(const std::atomic<bool>* interrupt);
  void update_facts();
  // One try at `run`. It leaves no result if the input must run again.
  void attempt(const Batch& batch, std::size_t first, RunLimits limits,
               const ijon_snapshot_order& snapshot);
  bool respect_compiled_in_options();
  void state_fault_policy(bool is_thorough);
  void note_usage();
  void reset_log();
  bool decode(std::uint32_t count, Clock::duration time);
  bool make_room(std::uint32_t count);
  void recover(const Driver::Attempt& attempt, const RunLimits& limits);

  ExecutorOptions options_;
  Launcher launcher_;
  std::uint32_t modes_ = 0;
  std::unique_ptr<Segment> segment_;
  std::unique_ptr<Driver> driver_;
  ijon_mutation_order order_{};
  Usage told_;  // what there has been a warning of
  SnapshotTable snapshots_;
  ProbeChannel probes_;
  std::uint32_t traits_ = 0;
  Resumption resumption_;
  std::size_t suspects_ = 0;      // inputs that are still to run one at a time, after a lost batch
  bool has_lost_server_ = false;  // in the last attempt, which had one input
  std::vector<Run> runs_;
};

}  // namespace ijon
