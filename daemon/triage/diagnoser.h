#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "execute/executor.h"
#include "triage/diagnosis.h"
#include "triage/symbolizer.h"

namespace ijon {

// Runs one input slowly and with every check, and says how it fails. Throws what Executor throws.
class Diagnoser {
 public:
  using Warn = std::function<void(const std::string&)>;

  // The executor must have been started with `diagnose`. Each warning is given once.
  Diagnoser(std::unique_ptr<Executor> executor, Warn warn,
            const std::atomic<bool>* interrupt = nullptr);

  // In a new process, runs `earlier` in order and then `input`. Unset if `input` does not fail.
  // Only `limits.timeout`, `cpu` and `interrupt` are used.
  [[nodiscard]] std::optional<Diagnosis> diagnose(std::span<const Bytes> earlier, ByteView input,
                                                  const RunLimits& limits);

  [[nodiscard]] const Executor& executor() const { return *executor_; }

 private:
  Run run_sequence(std::span<const Bytes> earlier, ByteView input, RunLimits limits);
  void name(const std::vector<Stack>& stacks, const std::vector<std::string>& lines);
  [[nodiscard]] bool is_own_module(const std::string& module) const;
  [[nodiscard]] std::vector<Place> own_frames(const Stack& stack) const;
  [[nodiscard]] std::vector<Place> frames_of_hang(const std::vector<Stack>& samples) const;
  [[nodiscard]] std::string named_report(const std::vector<std::string>& lines) const;
  void warn_once(const std::string& text);

  std::unique_ptr<Executor> executor_;
  Warn warn_;
  std::set<std::string> warnings_;
  Symbolizer names_;
};

// A sanitizer can be slow to write its report. Add this to the timeout of a run that is expected to
// crash, or the report would turn it into a hang.
constexpr std::chrono::seconds time_for_report{2};

}  // namespace ijon
