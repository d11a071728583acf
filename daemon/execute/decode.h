// Reads what a target left in the segment. A target with a memory bug writes anywhere, so every
// function here checks what it reads, and returns false for what no shim could have written.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "execute/run.h"
#include "execute/segment.h"
#include "execute/site.h"

namespace ijon {

// The parts of each list that have memory behind them.
struct ResultLists {
  std::span<const std::uint32_t> edges;
  std::span<const ijon_record> records;
  std::span<const ijon_comparison> comparisons;
};

// Replaces `runs`, and shares `nanoseconds` among them.
[[nodiscard]] bool decode_results(std::span<const ijon_result> results, const ResultLists& lists,
                                  double nanoseconds, std::vector<Run>& runs);

// The fault that an ijon_cause stands for; `ok` if the wait status tells it.
[[nodiscard]] Outcome outcome_of_cause(std::uint32_t cause);

// One frame of a crash: an address inside an instruction, as an offset in a program or library.
struct Frame {
  std::string module;
  std::uint64_t offset = 0;
};
using Stack = std::vector<Frame>;  // innermost first

// Reads ijon_segment.stack, up to the first line that makes no sense.
[[nodiscard]] std::vector<Stack> decode_stacks(std::span<const char> text);

// Appends the sites past those already known.
[[nodiscard]] bool decode_sites(std::span<const ijon_site> table, std::span<const char> names,
                                std::vector<Site>& sites);

// One instrumented program or library.
struct Module {
  std::uint64_t id = 0;
  std::uint64_t base = 0;  // where it was first seen loaded
  std::uint64_t code_end = 0;
  ijon_module_kind kind = IJON_MODULE_COUNTERS;
  std::uint32_t first_edge = 0;
  std::uint32_t edge_count = 0;
  std::string path;
  ijon_loss loss = IJON_LOSS_NONE;
};

// Hints are no edges.
[[nodiscard]] std::uint64_t count_edges(std::span<const Module> modules);

// Appends the modules past those already known, which lie in the order of their edges.
[[nodiscard]] bool decode_modules(std::span<const ijon_module> table, std::vector<Module>& modules);

// The lines of a typed test's transcript. There are none for any other program.
std::vector<std::string> decode_example(const ijon_tests& tests);

}  // namespace ijon
