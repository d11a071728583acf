#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "execute/process.h"
#include "execute/run.h"

namespace ijon {

using Clock = std::chrono::steady_clock;

// What a program may take to initialise.
constexpr std::chrono::seconds start_limit{10};

struct RunLimits {
  std::chrono::milliseconds timeout{1000};  // for each input
  std::size_t most_inputs = IJON_MOST_INPUTS;
  // Once this has passed, the batch ends with the input that is running.
  Clock::duration batch_time = Clock::duration::max();
  const std::atomic<bool>* interrupt = nullptr;  // when set, the batch ends at once
  bool fresh = false;                            // the first input runs in a new process
  int cpu = -1;                                  // for the target to move to
  bool is_thorough = false;    // each run ends with the slow checks, such as that for leaks
  unsigned stack_samples = 0;  // to take of a hang before it is killed, with `diagnose`
  bool may_reuse = false;      // one process may run a program's `main` for many inputs

  [[nodiscard]] bool interrupted() const { return interrupt != nullptr && *interrupt; }
};

// Is shown a batch every few milliseconds, and says when its run is over a limit.
class Watchdog {
 public:
  Watchdog(const RunLimits& limits, std::size_t memory_limit, Clock::time_point start)
      : limits_(limits), memory_limit_(memory_limit), start_(start), since_(start) {}

  // How long to wait before the next look.
  [[nodiscard]] std::chrono::milliseconds pause() const;

  // `run` and `phase` are where the batch stands, and `child` is the process that runs it, if there
  // is one. Returns the signal to send to that process now, or 0.
  [[nodiscard]] int look(std::uint32_t run, std::uint32_t phase, const std::optional<Vitals>& child,
                         Clock::time_point now);

  // The batch should end after the present run.
  [[nodiscard]] bool wants_stop(Clock::time_point now) const;
  // Nothing has moved for so long that the server itself must be stuck.
  [[nodiscard]] bool has_given_up(Clock::time_point now) const;

  [[nodiscard]] bool has_killed() const { return killed_.has_value(); }

  // Names the cause in the run that it had killed.
  void explain(std::span<Run> runs) const;

 private:
  int next_signal();

  const RunLimits& limits_;
  std::size_t memory_limit_;
  Clock::time_point start_;
  Clock::time_point since_;  // when the batch was first seen where it stands
  std::uint32_t run_ = 0;
  bool starting_ = false;
  std::optional<std::uint32_t> killed_;
  unsigned samples_left_ = 0;  // of the run that is to be killed
  bool owes_kill_ = false;
  Outcome cause_ = Outcome::lost;
};

}  // namespace ijon
