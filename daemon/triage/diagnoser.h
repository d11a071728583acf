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

// Says how a run has failed, from the report and the stacks that it left.
// The system did not let the sanitizer look for leaks, so the run has not been judged.
struct LeaksUnchecked {};

class Diagnoser {
 public:
  using Warn = std::function<void(const std::string&)>;

  // The executor must have been started with `diagnose`, and outlive this. Each warning is given
  // once.
  Diagnoser(Executor& executor, Warn warn, const std::atomic<bool>* interrupt = nullptr);

  // `run` is the executor's last, and was thorough. Unset if it has passed. Throws LeaksUnchecked.
  [[nodiscard]] std::optional<Diagnosis> diagnose(const Run& run);

 private:
  void name(const std::vector<Stack>& stacks, const std::vector<std::string>& lines);
  [[nodiscard]] bool is_own_module(const std::string& module) const;
  [[nodiscard]] std::vector<Place> own_frames(const Stack& stack) const;
  [[nodiscard]] std::vector<Place> frames_of_hang(const std::vector<Stack>& samples) const;
  [[nodiscard]] std::string named_report(const std::vector<std::string>& lines) const;
  void warn_once(const std::string& text);

  Executor* executor_;
  Warn warn_;
  std::set<std::string> warnings_;
  Symbolizer names_;
};

}  // namespace ijon
