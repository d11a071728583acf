// Chooses the runs whose inputs are worth a run under a sanitizer.
//
// The SAND paper (Kong, Li, Huang and Su, ICSE 2025) found that nearly every input with a
// sanitizer's fault takes a set of edges that no earlier input took. So those are chosen, and a
// steady share of the rest.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "execute/run.h"
#include "search/running/tuning.h"

namespace ijon {

class TwinFilter {
 public:
  // Calls `choose(index)` for each of the runs that is worth it, or for each that passed.
  template <class Choose>
  void sift(std::span<const Run> runs, bool takes_all, Choose choose) {
    // The table is larger than the processor's cache, so all its places are asked for first.
    paths_.clear();
    for (const Run& run : runs) __builtin_prefetch(&tag_at(paths_.emplace_back(path_of(run))));
    for (std::size_t index = 0; index < runs.size(); index++) {
      if (runs[index].outcome != Outcome::ok) continue;
      // A path that another has pushed out is only chosen once more.
      const auto tag = static_cast<std::uint32_t>(paths_[index] >> 32) | 1U;
      const bool is_new = std::exchange(tag_at(paths_[index]), tag) != tag;
      if (++runs_ % tuning::runs_between_twin_samples == 0 || is_new || takes_all) choose(index);
    }
  }

 private:
  static std::uint64_t path_of(const Run& run) {
    std::uint64_t path = 0;
    for (const std::uint32_t item : run.edges) path += ijon_simple_hash(edge_number(item));
    // The edges of gcc's builds, and those in a virtual state, are records.
    for (const ijon_record& record : run.records) path += record.site == 0 ? record.key : 0;
    return path;
  }

  std::uint32_t& tag_at(std::uint64_t path) { return tags_[path % tuning::remembered_paths]; }

  std::vector<std::uint32_t> tags_ = std::vector<std::uint32_t>(tuning::remembered_paths);
  std::vector<std::uint64_t> paths_;
  std::uint64_t runs_ = 0;
};

}  // namespace ijon
