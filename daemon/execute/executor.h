#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "execute/batch.h"
#include "execute/decode.h"
#include "execute/launcher.h"
#include "execute/run.h"
#include "execute/segment.h"
#include "execute/snapshot_table.h"
#include "execute/watchdog.h"
#include "model/command.h"

namespace ijon {

struct ExecutorOptions {
  Command command;
  std::filesystem::path input_file;  // stands in for `@@`; this executor's own
  std::size_t memory_limit = 0;      // resident bytes; 0: none
  bool annotations = true;
  bool comparisons = false;  // record their operands, which is slower
  bool diagnose = false;     // keep stderr, full sanitizer reports and the stack of a crash
};

// One frame of a crash: an address inside an instruction, as an offset in a program or library.
struct Frame {
  std::string module;
  std::uint64_t offset = 0;
};

// Runs inputs in one target. It is for one thread at a time. Any call may throw the errors of
// execute/errors.h, or Failure; the executor is then of no more use.
class Executor {
 public:
  // Starts the target.
  explicit Executor(ExecutorOptions options, const std::atomic<bool>* interrupt = nullptr);

  // Runs the batch from input `first` on, and returns a result for each of as many inputs as ran:
  // at least one. The results hold until the next call.
  std::span<const Run> run(const Batch& batch, std::size_t first, const RunLimits& limits);

  // Runs one input in a process that has run no other.
  const Run& run_alone(ByteView input, RunLimits limits);

  // For a program with a fork server that reads one input from stdin.
  [[nodiscard]] bool can_snapshot() const;
  // Runs that input from the snapshot of its longest prefix, and leaves one at or before the cut.
  std::span<const Run> resume(const Batch& batch, std::size_t index, Cut cut,
                              const RunLimits& limits);
  // What became of the last such run; the shim's part is unchecked.
  [[nodiscard]] const ijon_snapshot_order& resumption() const { return resumption_; }
  [[nodiscard]] bool has_snapshots() const { return !snapshots_.empty(); }
  // Their processes end with the next run.
  void drop_snapshots() { snapshots_.clear(); }

  // Has the harness's own mutators add up to `order.wanted` inputs to `made`. `given` is as
  // ijon_mutation_order says. False if they crashed or hung.
  bool mutate(const Batch& given, ijon_mutation_order order, const RunLimits& limits, Batch& made);

  // By the numbers in records; site 0 is that of plain edges. Both lists grow as the target runs,
  // and start anew, in another generation, after the target has written over its segment.
  [[nodiscard]] const std::vector<Site>& sites() const { return sites_; }
  [[nodiscard]] const std::vector<Module>& modules() const { return modules_; }
  [[nodiscard]] std::uint32_t generation() const { return generation_; }

  // Those of protocol.h; none for a program that has the header alone.
  [[nodiscard]] bool has_trait(std::uint32_t trait) const { return (traits_ & trait) != 0; }
  [[nodiscard]] bool has_too_many_sites() const { return has_too_many_sites_; }
  [[nodiscard]] std::uint64_t program_stamp() const { return launcher_.stamp(); }

  void mute(std::size_t site, bool muted);
  // Records only the comparisons at that place; 0 for all.
  void watch(std::uint64_t place) { watched_place_ = place; }

  // With `diagnose`, about the last batch.
  std::string take_errors() { return launcher_.take_errors(); }
  [[nodiscard]] std::vector<Frame> crash_stack() const;
  [[nodiscard]] bool left_stdin_unread() const { return launcher_.left_stdin_unread(); }

 private:
  void start(const std::atomic<bool>* interrupt);
  // One try at `run`. It leaves no result if the input must run again, with longer lists.
  void attempt(const Batch& batch, std::size_t first, const RunLimits& limits,
               const ijon_snapshot_order& snapshot);
  void reset_log();
  std::uint32_t load(const Batch& batch, std::size_t first, std::size_t most);
  // Each leaves results in the segment. The first returns false if the segment is garbled, and the
  // second returns the wait status.
  bool run_in_server(std::uint32_t count, const RunLimits& limits, Watchdog& watchdog);
  int run_new_process(ByteView input, Watchdog& watchdog);
  bool decode(std::uint32_t count, Clock::duration time);
  bool make_room(std::uint32_t count);
  int signal_from_server();
  void recover(int signal, const RunLimits& limits);
  bool check_memory(Clock::time_point now);

  ExecutorOptions options_;
  Launcher launcher_;
  std::uint32_t modes_ = 0;
  std::uint32_t traits_ = 0;
  std::uint32_t generation_ = 0;
  std::unique_ptr<Segment> segment_;
  std::unique_ptr<Process> process_;  // null when each input has a new one
  pid_t server_ = 0;                  // `process_`, or what a script there started
  std::uint32_t request_ = 0;
  std::uint64_t watched_place_ = 0;
  ijon_mutation_order order_{};
  SnapshotTable snapshots_;
  ijon_snapshot_order resumption_{};
  Clock::time_point next_memory_check_;
  bool has_too_many_sites_ = false;
  std::vector<Site> sites_;
  std::vector<bool> muted_;
  std::vector<Module> modules_;
  std::vector<Run> runs_;
  Batch single_;
};

}  // namespace ijon
