#pragma once

#include <optional>
#include <span>

#include "inspect/replay/replayer.h"
#include "triage/diagnoser.h"

namespace ijon {

// A Diagnoser for a target's stored inputs, apart from any daemon. Throws what Executor throws.
class Reproducer {
 public:
  Reproducer(const SearchSettings& settings, Diagnoser::Warn warn,
             const std::atomic<bool>* interrupt = nullptr)
      : limits_{.interrupt = interrupt},
        diagnoser_(std::make_unique<ProcessExecutor>(
                       executor_options(settings, {.diagnose = true}, scratch_), interrupt),
                   std::move(warn), interrupt) {
    limits_.timeout = settings.timeout.value_or(limits_.timeout);
  }

  // One try.
  std::optional<Diagnosis> diagnose(std::span<const Bytes> earlier, ByteView input,
                                    bool expects_hang = false) {
    RunLimits limits = limits_;
    if (!expects_hang) limits.timeout += time_for_report;
    return diagnoser_.diagnose(earlier, input, limits);
  }

  // For an input that has failed before. It gets several tries, since it may not fail every time.
  std::optional<Diagnosis> reproduce(std::span<const Bytes> earlier, ByteView input,
                                     bool expects_hang = false) {
    constexpr int tries = 3;
    std::optional<Diagnosis> found;
    for (int done = 0; done < tries && !found; done++)
      found = diagnose(earlier, input, expects_hang);
    return found;
  }

 private:
  ScratchFolder scratch_;
  RunLimits limits_;
  Diagnoser diagnoser_;
};

}  // namespace ijon
