// What each strategy has cost and found.
#pragma once

#include <algorithm>
#include <vector>

#include "model/cost.h"
#include "model/summary.h"
#include "mutate/strategies.h"

namespace ijon {

class StrategyCounts {
 public:
  void count_runs(Strategy strategy, std::uint64_t runs, Cost cost) {
    Count& count = counts_[static_cast<std::size_t>(strategy)];
    count.runs += runs;
    count.cost += cost;
  }
  void count_find(Strategy strategy) { counts_[static_cast<std::size_t>(strategy)].finds++; }

  // Adds a worker's own counts, and clears them.
  void take(StrategyCounts& other) {
    for (std::size_t index = 0; index < counts_.size(); index++) {
      const Count taken = std::exchange(other.counts_[index], {});
      count_runs(static_cast<Strategy>(index), taken.runs, taken.cost);
      counts_[index].finds += taken.finds;
    }
  }

  [[nodiscard]] std::vector<StrategySummary> summarise() const {
    Cost total;
    for (const Count& count : counts_) total += count.cost;
    std::vector<StrategySummary> summaries;
    for (std::size_t index = 0; index < counts_.size(); index++) {
      const auto& [runs, finds, cost] = counts_[index];
      if (runs > 0)
        summaries.push_back(
            {strategy_names()[index], runs, finds, cost / std::max(total, Cost{1})});
    }
    return summaries;
  }

 private:
  struct Count {
    std::uint64_t runs = 0;
    std::uint64_t finds = 0;
    Cost cost;
  };

  std::vector<Count> counts_ = std::vector<Count>(strategy_names().size());
};

}  // namespace ijon
