// What one input does in a target.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "execute/run.h"
#include "execute/site.h"
#include "model/summary.h"

namespace ijon {

struct Trace {
  Outcome outcome = Outcome::ok;
  int signal = 0;
  int exit_status = 0;
  std::uint64_t edges = 0;         // (state, edge) pairs
  std::vector<SiteSummary> sites;  // those that ran, by file and line; only what one run can tell
};

// `sites` are those that the run's records refer to, and every one of them has run.
[[nodiscard]] Trace trace_of(const Run& run, std::span<const Site> sites);

[[nodiscard]] std::string trace_text(const Trace& trace);
[[nodiscard]] std::string trace_json(const Trace& trace);

}  // namespace ijon
