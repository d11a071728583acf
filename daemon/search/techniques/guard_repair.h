// Changes a field to which an earlier comparison ties another, as in `length == 2 * count + 6`.
// A change to the count alone fails that guard, so the program never looks at the new count.
#pragma once

#include <span>

#include "search/techniques/comparison_solver.h"
#include "support/key_map.h"

namespace ijon {

// Works with the worker's CmpLog process, and remembers what it has tried on earlier entries.
class GuardRepair {
 public:
  explicit GuardRepair(Worker& worker) : worker_(worker) {}

  // `input` is a variant of the part, and made `comparisons`. Repaired variants of it are evaluated
  // as children of the turn's entry.
  Task run(InputPart& part, const Turn& turn, ByteView input,
           std::span<const Comparison> comparisons);

 private:
  [[nodiscard]] bool is_due(const Comparison& goal, const Comparison& guard);
  void add_shifted_fields(ByteView input, ByteView variant, const Comparison& before,
                          const Comparison& now);
  void add_small_counts(ByteView input, std::size_t length_field);
  Task repair_variants(InputPart& part, const Turn& turn, ByteView input, Sighting guard);

  Worker& worker_;
  KeyMap<std::uint32_t> sightings_;  // of each pair of a goal and a guard
  KeyMap<bool> is_in_trace_;
  Batch variants_;
  Batch repairs_;
};

}  // namespace ijon
