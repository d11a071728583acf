// The ways to make a target's processes run inputs. To add one, write a file with a function like
// those below, and name that function in the list in driver.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "execute/batch.h"
#include "execute/drivers/usage.h"
#include "execute/launcher.h"
#include "execute/segment.h"
#include "execute/watchdog.h"

namespace ijon {

// A driver only gets the inputs run. The results are left in the segment, which ProcessExecutor
// prepares before each call and reads after it.
class Driver {
 public:
  struct Attempt {
    std::uint32_t count = 0;    // of the inputs that were handed over
    bool is_garbled = false;    // the target wrote over the segment, so it holds no results
    bool has_outgrown = false;  // a persistent process had kept too much memory, and was replaced
    std::string server_loss;  // how the fork server was lost, if it was; there are no results then
  };

  virtual ~Driver() = default;

  // Runs inputs from `first` on. If `order` wants any mutants, the batch holds what the harness's
  // mutators are given, and none of it runs.
  virtual Attempt run(const Batch& batch, std::size_t first, const ijon_mutation_order& order,
                      const RunLimits& limits, Watchdog& watchdog) = 0;

  // After an attempt of one input that left no results: the signal that ended it, if positive.
  virtual int fatal_signal() = 0;

  // Those of protocol.h, as the segment has them now.
  [[nodiscard]] virtual std::uint32_t traits() const { return 0; }
  [[nodiscard]] virtual Usage usage() const { return {}; }

  // Whether a process of the target can outlast a batch.
  [[nodiscard]] virtual bool can_reuse() const { return false; }
  [[nodiscard]] virtual bool can_snapshot() const { return false; }
  // None unless that process is alive, and is one of this driver's snapshots or runs.
  [[nodiscard]] virtual std::optional<Vitals> vitals_of(pid_t /*process*/) const {
    return std::nullopt;
  }
};

// A target that has been started once. The launcher and the segment must outlive the driver.
struct StartedTarget {
  Launcher& launcher;
  Segment& segment;
  std::size_t memory_limit = 0;
  std::unique_ptr<Process> server;  // null if no fork server answered
};

// The first driver in the list that suits the target.
std::unique_ptr<Driver> choose_driver(StartedTarget target);

// Each returns null for a target that it does not suit.
std::unique_ptr<Driver> make_wrapper_driver(StartedTarget& target);
std::unique_ptr<Driver> make_fork_server_driver(StartedTarget& target);
std::unique_ptr<Driver> make_exec_driver(StartedTarget& target);

}  // namespace ijon
