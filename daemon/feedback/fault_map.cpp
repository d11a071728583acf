#include "feedback/fault_map.h"

#include <algorithm>
#include <iterator>

namespace ijon {

FaultMarks marks_of_end(const Run& run) {
  const auto outcome = static_cast<std::uint64_t>(run.outcome);
  const auto signal = static_cast<std::uint64_t>(run.signal);
  return {ijon_simple_hash(outcome << 48 | signal << 32 | run.fault)};
}

FaultMarks marks_of_path(const Run& run, const Observation& observation) {
  FaultMarks marks = marks_of_end(run);
  for (const Feature& feature : observation.features) {
    if (feature.is_hint) continue;
    marks.push_back(feature.site == edge_site ? feature.key : slot_key(feature.site, 0));
  }
  for (const Score& score : observation.scores) marks.push_back(slot_key(score.site, 0));
  std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  return marks;
}

bool FaultMap::is_new(const FaultMarks& marks) const {
  return !std::ranges::all_of(marks, [&](std::uint64_t mark) { return in_any_.get(mark); }) ||
         !std::ranges::includes(marks, in_all_);
}

bool FaultMap::merge(const FaultMarks& marks) {
  if (!is_new(marks)) return false;
  FaultMarks common;
  std::ranges::set_intersection(marks, in_any_.size() == 0 ? marks : in_all_,
                                std::back_inserter(common));
  in_all_ = std::move(common);
  for (const std::uint64_t mark : marks) in_any_[mark] = true;
  return true;
}

}  // namespace ijon
