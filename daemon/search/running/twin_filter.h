// Chooses the runs whose inputs are worth a run under a sanitizer.
//
// The SAND paper (Kong, Li, Huang and Su, ICSE 2025) found that nearly every input with a
// sanitizer's fault takes a set of edges that no earlier input took. So those are chosen, and a
// steady share of the rest.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "execute/run.h"
#include "search/running/tuning.h"

namespace ijon {

class TwinFilter {
 public:
  bool chooses(const Run& run) {
    std::uint64_t path = 0;
    for (const std::uint32_t item : run.edges) path += ijon_simple_hash(edge_number(item));
    // The edges of gcc's builds, and those in a virtual state, are records.
    for (const ijon_record& record : run.records) path += record.site == 0 ? record.key : 0;
    // A path that another has pushed out is only chosen once more.
    const auto tag = static_cast<std::uint32_t>(path >> 32) | 1U;
    const bool is_new = std::exchange(tags_[path % tags_.size()], tag) != tag;
    return ++runs_ % tuning::runs_between_twin_samples == 0 || is_new;
  }

 private:
  std::vector<std::uint32_t> tags_ = std::vector<std::uint32_t>(tuning::remembered_paths);
  std::uint64_t runs_ = 0;
};

}  // namespace ijon
