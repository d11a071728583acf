// Runs given inputs apart from any search, and gives a verdict on each. Throws what Judge throws.
#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "execute/drivers/process_executor.h"
#include "feedback/observer.h"
#include "model/search_settings.h"
#include "replay/judge.h"
#include "support/bytes.h"
#include "support/scratch_folder.h"

namespace ijon {

struct ReplayOptions {
  bool comparisons = false;   // as in ExecutorOptions
  bool tables = false;        // have the target write out the compiler's tables
  bool counts_start = false;  // as in ExecutorOptions
  const std::atomic<bool>* interrupt = nullptr;
  bool probe_tables = false;  // as in ExecutorOptions
  Judge::Warn warn = [](const std::string&) {};
  std::size_t build = 0;  // as in SearchSettings::builds
};

class Replayer {
 public:
  // Is given an input's index and its run, which holds until it returns.
  using Visitor = std::function<void(std::size_t, const Run&)>;

  // What `judge_each` tells its caller. Each input comes to `passed` or `failed`. An input that has
  // passed may come to `failed` afterwards, for a leak.
  struct Verdicts {
    Visitor passed = [](std::size_t, const Run&) {};
    std::function<void(std::size_t, Fault)> failed;
    // These two are asked again after each fault.
    std::function<bool()> wants_more = [] { return true; };
    std::function<bool()> wants_leaks = [] { return true; };
  };

  explicit Replayer(const SearchSettings& settings, const ReplayOptions& options = {});

  // In a process that has run nothing else. The result holds until the next run.
  const Run& run_alone(ByteView input);

  // In order, starting in a new process, and in as few as the target allows. It ends early on the
  // interrupt.
  void run_each(std::span<const ByteView> inputs, const Visitor& visit);

  // As `run_each`, and whatever looks wrong goes to the judge.
  void judge_each(std::span<const ByteView> inputs, const Verdicts& verdicts);

  // The features and scores of the latest run. Their sites are those of `executor().sites()`.
  const Observation& observe(const Run& run);

  [[nodiscard]] bool is_interrupted() const { return limits_.interrupted(); }
  [[nodiscard]] Judge& judge() { return judge_; }
  [[nodiscard]] Executor& executor() { return executor_; }
  [[nodiscard]] const Executor& executor() const { return executor_; }

  // What the target has written under `tables`: see ijon_table_header.
  [[nodiscard]] Bytes tables() const;

 private:
  void run_while(std::span<const ByteView> inputs, const Visitor& visit,
                 const std::function<bool()>& goes_on);

  ScratchFolder scratch_;
  RunLimits limits_;
  FaultPolicy policy_;
  bool has_strict_limits_;
  ProcessExecutor executor_;
  Judge judge_;
  Observer observer_;
  std::uint32_t generation_ = 0;  // of the executor, as the observer knows it
  Observation observation_;
};

}  // namespace ijon
