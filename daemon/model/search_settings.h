#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/command.h"
#include "model/fault_policy.h"
#include "model/flag_names.h"
#include "model/power_schedule.h"
#include "support/bytes.h"
#include "support/limits.h"

namespace ijon {

// All that the search of one target is told. The defaults here are the product's defaults.
struct SearchSettings {
  Command command;
  std::vector<std::filesystem::path>
      sanitized;  // twins: other builds of the program, which check chosen inputs
  std::vector<Bytes> dictionary;
  std::optional<std::chrono::milliseconds> timeout;    // unset: adapts; see docs/faults.md
  std::size_t memory_limit = 2048 * limits::mebibyte;  // resident bytes of a run; 0: no limit
  std::size_t max_length = limits::mebibyte;
  bool is_max_length_given = false;  // by the user
  bool only_ascii = false;           // new inputs hold only printable ASCII and white space
  std::size_t slots = 512;
  std::optional<std::uint64_t> max_executions;  // of this start; never exceeded
  std::optional<unsigned> max_queue_share;      // percent of picks; unset: adapts
  PowerSchedule schedule = PowerSchedule::frontier;
  std::uint64_t seed = 0;
  bool deterministic = false;  // decisions weigh counted work, never the clock
  bool annotations = true;
  bool automatic_annotations = true;  // if `annotations` is set too
  bool snapshots = true;
  bool reuse = true;             // one process runs a program's `main` for many inputs
  bool explore_crashes = false;  // keep only inputs that crash
  bool stop_on_crash = false;  // the campaign is finished once it has a crash that is not accepted
  bool stop_on_hang = false;
  FaultPolicy faults;
  FlagNames flag_names;
  std::vector<std::string> without;  // the strategies that are switched off

  // Build 0 is the one that is searched, and the twins follow it.
  [[nodiscard]] std::size_t builds() const { return 1 + sanitized.size(); }

  [[nodiscard]] bool stops_on(Outcome kind) const {
    return is_hang(kind) ? stop_on_hang : stop_on_crash;
  }
};

}  // namespace ijon
