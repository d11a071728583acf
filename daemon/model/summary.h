// A campaign's progress as plain values: what is saved, shown and restored.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/placed_annotation.h"

namespace ijon {

// The best value of one slot. Both are decimal text in the user's own numbers, exact to 64 bits.
// A floating-point value is the shortest text that reads back exactly, or "inf" or "-inf".
struct SlotSummary {
  std::string slot;
  std::string value;
};

enum class Verdict : std::uint8_t { helping, stalled, constant, flooding, reached, muted, too_new };

// Why a site is stalled.
enum class Stall : std::uint8_t { none, never_helped, stopped, far_from_goal };

struct SiteSummary {
  std::string file;  // as the compiler saw it; any bytes
  std::uint32_t line = 0;
  std::string kind;                // "SET", "MAX", "STATE", ...
  std::uint64_t distinct = 0;      // values of a map site; (state, edge) pairs of a state site
  std::vector<SlotSummary> slots;  // of a slot site
  Verdict verdict = Verdict::constant;
  Stall stall = Stall::none;
  std::uint64_t entries = 0;  // that are fuzzed for its sake
  std::string annotation;     // its line to paste, if it was put on probes and is not in the source
  bool is_on_trial = false;   // it is automatic, and not yet kept
  // These five last through a restart.
  std::uint64_t finds = 0;             // inputs kept for this site, and improvements of its slots
  std::int64_t last_find = 0;          // seconds since the epoch; 0: never
  std::uint64_t descendant_edges = 0;  // new edges found by its inputs and their descendants
  double time_share = 0;               // of all the campaign's time, from 0 to 1
  std::uint64_t faults = 0;            // first met by mutants of those inputs
};

// One step of a typed test.
struct StepCount {
  std::string name;  // any bytes
  std::uint64_t ran = 0;
  std::uint64_t refused = 0;  // by its precondition, or for want of an earlier step's value
};

// The figures that replay cannot rebuild. They last through a restart.
struct Counters {
  std::uint64_t executions = 0;
  std::uint64_t coverage_picks = 0;  // turns given to the coverage queue
  std::uint64_t max_picks = 0;       // turns given to the max queue
  std::uint64_t imported = 0;        // inputs from elsewhere that were kept
  std::uint64_t crashing_runs = 0;   // saved or not
  std::uint64_t resumed_runs = 0;    // that started from a snapshot
  double seconds_saved = 0;          // by those
  std::uint64_t reused_runs = 0;     // of a program's `main` that had no fork
  std::uint64_t sanitized_runs = 0;  // on twins; they are not among the executions
  std::int64_t last_find = 0;        // seconds since the epoch; 0: never
  std::int64_t last_crash = 0;
  std::int64_t last_hang = 0;
  std::uint64_t executions_at_crash = 0;  // when the last one was found
  std::vector<StepCount> steps;
};

// How the target has behaved since this start. Only fuzzer_stats has these.
struct Behaviour {
  std::uint64_t variable_edges = 0;    // that differed between two runs of one input
  std::uint64_t variable_entries = 0;  // that were kept although some edge did
  double slowest_nanoseconds = 0;      // of the inputs that were kept
  std::uint64_t peak_bytes = 0;        // resident in one process
  std::uint64_t learnt_tokens = 0;     // by the worker that has the most
  bool is_persistent = false;
  bool takes_input_in_memory = false;
};

// What one named part of the search has cost and found since this start.
struct StrategySummary {
  std::string name;
  std::uint64_t runs = 0;
  std::uint64_t finds = 0;
  double time_share = 0;  // from 0 to 1
};

struct Summary {
  Counters counters;
  std::uint64_t edges = 0;        // (state, edge) pairs reached
  std::uint64_t total_edges = 0;  // in the program; 0 where the build does not tell
  std::uint64_t queue = 0;
  std::uint64_t favoured = 0;
  std::uint64_t pending = 0;  // entries that have had no turn
  std::uint64_t max_queue = 0;
  std::uint64_t timeout_milliseconds = 0;
  std::uint64_t replay_left = 0;  // stored inputs not yet replayed
  std::uint64_t replay_total = 0;
  double snapshot_gain = 0;        // a whole run's time over a resumed one's; 0: none are in use
  std::string snapshot_obstacle;   // why they are off, if they are
  bool is_reusing = false;         // one process runs the program's `main` for many inputs
  std::string reuse_obstacle;      // why it does not, if it may not
  std::vector<SiteSummary> sites;  // those that have run, by file and line
  std::vector<SiteSummary> automatic;
  std::vector<PlacedAnnotation> placed;  // what is to be put on probes again after a restart
  Behaviour behaviour;
  std::vector<StrategySummary> strategies;
};

}  // namespace ijon
