#pragma once

#include <cstdint>
#include <span>

#include "execute/layout.h"
#include "model/outcome.h"
#include "model/shortcut.h"

namespace ijon {

// What one input did. The lists point into the segment: they hold until the next batch, and their
// items may be anything, so check every index that is read from them.
struct Run {
  Outcome outcome = Outcome::ok;
  bool rejected = false;  // the harness returned -1
  bool has_modified_input = false;
  bool first_in_process = false;
  Shortcut shortcut = Shortcut::none;
  int signal = 0;  // of a crash
  int exit_status = 0;
  std::uint32_t fault = 0;    // a hash of the stack of a crash
  std::uint32_t surplus = 0;  // blocks that it allocated and did not free, if leaks can be checked
  float nanoseconds = 0;      // with its share of the batch's overhead
  std::span<const std::uint32_t> edges;  // read with edge_number and edge_count
  std::span<const ijon_record> records;  // annotations, and the edges that are not in `edges`
  std::span<const ijon_comparison> comparisons;

  // A copy that outlasts the batch.
  [[nodiscard]] Run without_lists() const {
    Run copy = *this;
    copy.edges = {};
    copy.records = {};
    copy.comparisons = {};
    return copy;
  }
};

constexpr std::uint32_t edge_number(std::uint32_t item) { return item >> 8; }
constexpr std::uint32_t edge_count(std::uint32_t item) { return item & 0xffU; }

// The sum of the counts of its edges and records.
inline std::uint64_t hits_of(const Run& run) {
  std::uint64_t hits = 0;
  for (const std::uint32_t item : run.edges) hits += edge_count(item);
  for (const ijon_record& record : run.records) hits += record.count;
  return hits;
}

}  // namespace ijon
