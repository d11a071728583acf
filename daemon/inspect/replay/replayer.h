// Runs stored inputs again, apart from any daemon. Throws what Executor throws.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <span>

#include "execute/drivers/process_executor.h"
#include "model/search_settings.h"
#include "support/scratch_folder.h"

namespace ijon {

struct ReplayOptions {
  bool comparisons = false;  // these two as in ExecutorOptions
  bool diagnose = false;
  bool tables = false;  // have the target write out the compiler's tables
  const std::atomic<bool>* interrupt = nullptr;
  bool probe_tables = false;  // as in ExecutorOptions
};

// The executor keeps its files in `scratch`.
[[nodiscard]] ExecutorOptions executor_options(const SearchSettings& settings,
                                               const ReplayOptions& options,
                                               const ScratchFolder& scratch);

class Replayer {
 public:
  // Is given an input's index and its run, which holds until it returns.
  using Visitor = std::function<void(std::size_t, const Run&)>;

  explicit Replayer(const SearchSettings& settings, const ReplayOptions& options = {});

  // In a process that has run nothing else. The result holds until the next run.
  const Run& run_alone(ByteView input);

  // In order, starting in a new process, and in as few as the target allows.
  void run_each(std::span<const ByteView> inputs, const Visitor& visit);

  [[nodiscard]] Executor& executor() { return executor_; }
  [[nodiscard]] const Executor& executor() const { return executor_; }

  // What the target has written under `tables`: see ijon_table_header.
  [[nodiscard]] Bytes tables() const;

 private:
  ScratchFolder scratch_;
  RunLimits limits_;
  ProcessExecutor executor_;
};

}  // namespace ijon
