#include "inspect/distill.h"

#include <algorithm>
#include <numeric>

#include "feedback/buckets.h"
#include "replay/replayer.h"

namespace ijon {

Reach reach_of(const Run& run, Replayer& replayer) {
  const std::vector<Site>& sites = replayer.executor().sites();
  const Observation& observation = replayer.observe(run);
  Reach reach;
  for (const Feature& feature : observation.features) {
    // Keys are hashes, so adding the bucket to one is very unlikely to give another.
    reach.features.push_back(feature.key + feature.bucket);
    if (sites[feature.site].has_edges() && !feature.is_hint) reach.edges.push_back(feature.key);
  }
  for (const Score& score : observation.scores) {
    reach.bests.push_back({ijon_hashint(sites[score.site].id, score.slot), score.value});
  }
  return reach;
}

void FeatureTable::add(std::size_t input, const Reach& reach) {
  for (const std::uint64_t feature : reach.features) {
    lists_[input].push_back(numbers_.try_emplace(feature, numbers_.size()).first->second);
  }
  for (const auto& [slot, value] : reach.bests) {
    Best& best = best_.try_emplace(slot, Best{value, input}).first->second;
    if (value > best.value) best = {value, input};
  }
}

std::vector<FeatureList> FeatureTable::finish() {
  std::uint32_t number = numbers_.size();
  for (const auto& [slot, best] : best_) lists_[best.input].push_back(number++);
  for (FeatureList& list : lists_) {
    std::ranges::sort(list);
    list.erase(std::unique(list.begin(), list.end()), list.end());
  }
  return std::move(lists_);
}

std::vector<std::size_t> cover(std::span<const FeatureList> lists) {
  std::vector<std::uint32_t> holders;
  for (const FeatureList& list : lists) {
    for (const std::uint32_t feature : list) {
      if (feature >= holders.size()) holders.resize(feature + 1);
      holders[feature]++;
    }
  }
  // Try to drop the lists with the fewest features first, and among equals the latest.
  std::vector<std::size_t> order(lists.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return lists[index].size(); });
  std::vector<std::size_t> kept;
  for (const std::size_t index : order) {
    if (std::ranges::any_of(lists[index], [&](std::uint32_t each) { return holders[each] == 1; })) {
      kept.push_back(index);
    } else {
      for (const std::uint32_t feature : lists[index]) holders[feature]--;
    }
  }
  std::ranges::sort(kept);
  return kept;
}

Distilled distill(const StoredTarget& target, Progress& progress) {
  std::vector<InputFile> inputs = target.inputs({Subfolder::queue, Subfolder::max});
  std::ranges::stable_sort(inputs, {}, [](const InputFile& input) { return input.bytes->size(); });
  Replayer replayer(target.settings);
  FeatureTable table(inputs.size());
  const auto passed = [&](std::size_t input, const Run& run) {
    progress.show("replaying inputs", input, inputs.size());
    if (run.outcome == Outcome::ok) table.add(input, reach_of(run, replayer));
  };
  const auto failed = [&](std::size_t input, const Fault& fault) {
    progress.warn(inputs[input].path.string() + " " +
                  std::string(fault_kind(fault.find.kind).effect) + ", and is left out");
  };
  replayer.judge_each(views_of(inputs),
                      {.passed = passed, .failed = failed, .wants_leaks = [] { return false; }});
  Distilled distilled{.corpus_size = inputs.size(), .features = table.size()};
  for (const std::size_t index : cover(table.finish())) distilled.inputs.push_back(inputs[index]);
  return distilled;
}

}  // namespace ijon
