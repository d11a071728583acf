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
class ProcessExecutor final : public Executor {
 public:
  // Starts the target.
  explicit ProcessExecutor(ExecutorOptions options, const std::atomic<bool>* interrupt = nullptr);

  std::span<const Run> run(const Batch& batch, std::size_t first, const RunLimits& limits) override;

  [[nodiscard]] bool has_own_main() const override;
  [[nodiscard]] std::string reuse_obstacle() const override;

  [[nodiscard]] bool can_snapshot() const override;
  std::span<const Run> resume(const Batch& batch, std::size_t index, Cut cut,
                              const RunLimits& limits) override;
  [[nodiscard]] bool has_snapshots() const override { return !snapshots_.empty(); }
  void drop_snapshots() override { snapshots_.clear(); }

  bool mutate(const Batch& given, ijon_mutation_order order, const RunLimits& limits,
              Batch& made) override;

  [[nodiscard]] std::uint64_t program_stamp() const override { return launcher_.stamp(); }
  [[nodiscard]] bool checks_leaks() const override {
    return has_trait(IJON_TRAIT_LEAKS) && !options_.faults.ignores(Outcome::leak);
  }
  [[nodiscard]] bool records_comparisons() const override { return options_.comparisons; }
  void mute(std::size_t site, bool muted) override;

  void set_probe_orders(const SharedOrders& orders) override;
  [[nodiscard]] std::string_view probe_tables() const override { return probes_.tables(); }
  std::vector<std::uint32_t> take_broken_probe_sites() override {
    return probes_.take_broken_sites();
  }

  std::string take_errors() override { return launcher_.take_errors(); }
  [[nodiscard]] std::vector<Stack> crash_stacks() const override;
  [[nodiscard]] bool left_input_unread() const override {
    return launcher_.delivery().was_left_unread();
  }

 private:
  void start(const std::atomic<bool>* interrupt);
  // One try at `run`. It leaves no result if the input must run again, with longer lists.
  void attempt(const Batch& batch, std::size_t first, RunLimits limits,
               const ijon_snapshot_order& snapshot);
  bool respect_compiled_in_options();
  void state_fault_policy(bool is_thorough);
  void note_usage();
  void reset_log();
  bool decode(std::uint32_t count, Clock::duration time);
  bool make_room(std::uint32_t count);
  void recover(int signal, const RunLimits& limits);

  ExecutorOptions options_;
  Launcher launcher_;
  std::uint32_t modes_ = 0;
  std::unique_ptr<Segment> segment_;
  std::unique_ptr<Driver> driver_;
  ijon_mutation_order order_{};
  Usage told_;  // what there has been a warning of
  SnapshotTable snapshots_;
  ProbeChannel probes_;
  std::vector<bool> muted_;
  std::vector<Run> runs_;
};

}  // namespace ijon
