// Runs stored inputs again, apart from any daemon. Throws what Executor throws.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <span>

#include "execute/drivers/process_executor.h"
#include "model/search_settings.h"

namespace ijon {

// A new folder among the temporary files, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] std::filesystem::path operator/(const char* name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

struct ReplayOptions {
  bool comparisons = false;  // these two as in ExecutorOptions
  bool diagnose = false;
  bool tables = false;  // have the target write out the compiler's tables
  const std::atomic<bool>* interrupt = nullptr;
};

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
