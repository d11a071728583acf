// What one input does in a target.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "execute/run.h"
#include "execute/site.h"
#include "model/summary.h"
#include "replay/replayer.h"

namespace ijon {

struct Trace {
  Outcome outcome = Outcome::ok;
  int signal = 0;
  int exit_status = 0;
  std::uint64_t edges = 0;         // (state, edge) pairs
  std::vector<SiteSummary> sites;  // those that ran, by file and line; only what one run can tell
  std::string output;              // the start of what it wrote to stdout and stderr
};

// `run` is the only one that the replayer has had.
[[nodiscard]] Trace trace_of(const Run& run, Replayer& replayer);

[[nodiscard]] std::string trace_text(const Trace& trace);
[[nodiscard]] std::string trace_json(const Trace& trace);

}  // namespace ijon
