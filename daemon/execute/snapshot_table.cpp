#include "execute/snapshot_table.h"

#include <algorithm>
#include <bit>

namespace ijon {

ijon_snapshot_order SnapshotTable::plan(ByteView input, Cut cut) {
  std::uint32_t from = 0;
  for (std::uint32_t number = 1; number < snapshots_.size(); number++) {
    const Bytes& prefix = snapshots_[number].prefix;
    if (prefix.size() > snapshots_[from].prefix.size() && prefix.size() <= input.size() &&
        std::ranges::equal(prefix, input.first(prefix.size()))) {
      from = number;
    }
  }
  snapshots_[from].last_use = ++uses_;
  if (cut.offset > input.size() || cut.offset < snapshots_[from].prefix.size() + cut.least_step) {
    return {.kept = kept_, .from = from};
  }
  if (std::popcount(kept_) == IJON_MOST_SNAPSHOTS) drop(least_useful());
  return {.kept = kept_,
          .from = from,
          .into = static_cast<std::uint32_t>(std::countr_one(kept_ | 1U)),
          .cut = static_cast<std::uint32_t>(cut.offset)};
}

void SnapshotTable::settle(ByteView input, const ijon_snapshot_order& planned,
                           const ijon_snapshot_order& done, std::size_t resident_bytes) {
  const bool has_resumed = done.skipped == snapshots_[planned.from].prefix.size();
  if (!has_resumed) drop(planned.from);
  if (planned.into == 0 || done.taken_at == 0 || done.taken_at > planned.cut) return;
  const std::size_t bytes = resident_bytes + done.taken_at;
  snapshots_[planned.into] = {to_bytes(input.first(done.taken_at)), bytes,
                              has_resumed ? planned.from : 0, ++uses_};
  kept_ |= std::uint64_t{1} << planned.into;
  bytes_ += bytes;
  while (bytes_ > most_bytes_) drop(least_useful());
}

// The snapshot that has gone unused for longest, in proportion to the bytes that it has read beyond
// its parent. One that has read many more is dear to take again, and so stays longer.
std::uint32_t SnapshotTable::least_useful() const {
  std::uint32_t worst = 0;
  double worst_waste = -1;
  for (std::uint32_t number = 1; number < snapshots_.size(); number++) {
    if (!holds(number)) continue;
    const Snapshot& snapshot = snapshots_[number];
    const std::size_t step = snapshot.prefix.size() - snapshots_[snapshot.parent].prefix.size();
    const double waste =
        static_cast<double>(uses_ - snapshot.last_use) / static_cast<double>(step + 1);
    if (waste > worst_waste) {
      worst = number;
      worst_waste = waste;
    }
  }
  return worst;
}

void SnapshotTable::drop(std::uint32_t number) {
  if (!holds(number)) return;
  for (Snapshot& other : snapshots_) {
    if (other.parent == number) other.parent = snapshots_[number].parent;
  }
  bytes_ -= snapshots_[number].bytes;
  snapshots_[number] = {};
  kept_ &= ~(std::uint64_t{1} << number);
}

void SnapshotTable::clear() {
  while (kept_ != 0) drop(std::countr_zero(kept_));
}

}  // namespace ijon
