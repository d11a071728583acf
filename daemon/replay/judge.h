// Decides whether an input that looks wrong has a fault, and which. The search, ijonctl and
// libFuzzer's command line all leave that to this one part: the retries, the earlier inputs and the
// search for leaks.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "execute/executor.h"
#include "model/checkpoint.h"
#include "model/search_settings.h"
#include "support/scratch_folder.h"
#include "triage/diagnoser.h"

namespace ijon {

struct Fault {
  FaultFind find;
  std::optional<Diagnosis> diagnosis;  // unset if it was not repeated

  [[nodiscard]] Diagnosis best_diagnosis() const {
    return diagnosis ? *diagnosis : diagnosis_of_ending(find.kind, find.signal);
  }
};

// For an input that has ended as `run` says.
[[nodiscard]] FaultFind fault_find_of(const Run& run, SharedBytes input);

// How every executor of a target starts. `input_file` stands in for `@@`, and must be the
// executor's own. `build` is as in SearchSettings::builds.
[[nodiscard]] ExecutorOptions executor_options(const SearchSettings& settings,
                                               std::filesystem::path input_file,
                                               std::size_t build = 0);

// A sanitizer slows a program down, so a twin gets more time than the build that is searched.
[[nodiscard]] std::chrono::milliseconds timeout_for(std::size_t build,
                                                    std::chrono::milliseconds timeout);

// An input fails if it does so in any build of the target. For each build the judge has a process
// with every check and full reports, which starts when it is first needed. Each call throws what
// Executor throws, and Failure if leaks cannot be checked. The next call then starts a new process.
class Judge {
 public:
  using Start = std::function<std::unique_ptr<Executor>(std::size_t build)>;
  using Warn = Diagnoser::Warn;

  // What `start` gives must have `diagnose`. After an interrupt, results mean nothing.
  Judge(const SearchSettings& settings, Warn warn, const std::atomic<bool>* interrupt = nullptr,
        Start start = {});

  void set_timeout(std::chrono::milliseconds timeout) { timeout_ = timeout; }
  [[nodiscard]] std::chrono::milliseconds timeout() const { return timeout_; }
  // Takes the place of the constructor's, for runs alone.
  void set_run_interrupt(const std::atomic<bool>* interrupt) { run_interrupt_ = interrupt; }

  // What the latest try took in the build that is searched.
  [[nodiscard]] float last_nanoseconds() const { return last_nanoseconds_; }

  // Its own for that build, which it starts if need be.
  Executor& executor(std::size_t build = 0);
  [[nodiscard]] std::size_t build_with(const Diagnosis& fault) const {
    const auto& twins = settings_.sanitized;
    return fault.twin.empty()
               ? 0
               : 1 + (std::find(twins.begin(), twins.end(), fault.twin) - twins.begin());
  }

  // One try. In a new process, it runs `earlier` in order and then `input`. Unset if that passes.
  std::optional<Diagnosis> diagnose(std::span<const Bytes> earlier, ByteView input,
                                    bool expects_hang = false);

  // For an input that has failed before. It gets several tries, since it may not fail every time.
  std::optional<Diagnosis> reproduce(std::span<const Bytes> earlier, ByteView input,
                                     bool expects_hang = false);

  // `seen` has happened in a process that had run `earlier`. This tries the input alone, and then
  // after those. A crash stands even if neither brings it back, since it did happen. A busy machine
  // can make a run pass a limit, so that stands only under strict limits.
  std::optional<Fault> settle(FaultFind seen, std::span<const Bytes> earlier);

  struct LeakSearch {
    std::span<const SharedBytes> suspects;  // they allocate more than they free
    std::vector<Bytes> context;             // inputs that may have to run before them
    // Whether a fault needs no further input.
    std::function<bool(const Diagnosis&)> is_known;
    // Is given a suspect's index and its fault, in the order of the suspects.
    std::function<void(std::size_t, Fault)> found;
  };

  // A check for leaks takes milliseconds however many inputs it covers. So the suspects are checked
  // together, and by halves only if that shows a fault.
  void find_leaks(const LeakSearch& search);

 private:
  struct Build {
    std::unique_ptr<Executor> executor;
    std::optional<Diagnoser> diagnoser;
  };

  std::optional<Diagnosis> diagnose_in(std::size_t build, std::span<const Bytes> earlier,
                                       ByteView input, bool expects_hang);
  bool find_leaks_between(const LeakSearch& search, std::size_t first, std::size_t end,
                          std::vector<Bytes> earlier);
  bool report_leak(const LeakSearch& search, std::size_t index, std::vector<Bytes> earlier);

  SearchSettings settings_;
  Warn warn_;
  const std::atomic<bool>* interrupt_;
  const std::atomic<bool>* run_interrupt_ = interrupt_;
  Start start_;
  std::chrono::milliseconds timeout_;
  float last_nanoseconds_ = 0;
  std::optional<ScratchFolder> scratch_;
  std::vector<Build> builds_;
};

}  // namespace ijon
