// How often a run took each edge and made each comparison. Some of those counts go up by one for
// each record that the program reads.
#pragma once

#include <algorithm>
#include <cstring>

#include "protocol/cmplog.h"
#include "search/running/runner.h"

namespace ijon {

class HitCounts {
 public:
  using Item = std::pair<std::uint64_t, std::uint32_t>;  // a key and its count

  HitCounts() = default;
  // Of a run of the CmpLog process that watched IJON_PLACE_OF_COUNTS.
  explicit HitCounts(const Run& run) {
    std::vector<Item> listed;
    for (const std::uint32_t item : run.edges)
      listed.emplace_back(edge_bit | edge_number(item), edge_count(item));
    for (const ijon_comparison& record : run.comparisons) {
      std::memcpy(&listed.emplace_back(record.place, 0).second, record.a, sizeof(std::uint32_t));
    }
    std::ranges::sort(listed);
    for (const auto& [key, count] : listed) {
      if (items_.empty() || items_.back().first != key) items_.emplace_back(key, 0);
      items_.back().second += count;
    }
  }

  [[nodiscard]] std::int64_t operator[](std::uint64_t key) const {
    const auto found = std::ranges::lower_bound(items_, key, {}, &Item::first);
    return found != items_.end() && found->first == key ? found->second : 0;
  }
  // By key. Comparisons come first; unlike an edge's, their counts do not stop at 254.
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }

 private:
  static constexpr std::uint64_t edge_bit = std::uint64_t{1} << 63;

  std::vector<Item> items_;
};

// Replaces `counts` with those of each input.
inline Task count_hits(Runner& cmplog, const Batch& inputs, std::vector<HitCounts>& counts) {
  counts.clear();
  const auto see = [&](std::size_t, const Run& run) { counts.emplace_back(run); };
  const RunOptions options{.watched_place = IJON_PLACE_OF_COUNTS};
  co_await cmplog.run_all(inputs, see, options);
}

}  // namespace ijon
