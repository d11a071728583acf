#include "inspect/distill.h"

#include <algorithm>
#include <numeric>

#include "feedback/buckets.h"
#include "inspect/replay/replayer.h"

namespace ijon {

void FeatureTable::add(std::size_t input, const Run& run, std::span<const Site> sites) {
  for (const std::uint32_t item : run.edges) {
    note(input, ijon_simple_hash(edge_number(item)), bucket_of(edge_count(item)));
  }
  for (const ijon_record record : run.records) {
    if (record.site >= sites.size()) continue;
    const Site& site = sites[record.site];
    if (site.is_goal()) {
      Best& best =
          best_.try_emplace({site.id, record.key}, Best{record.value, input}).first->second;
      if (record.value > best.value) best = {record.value, input};
    } else {
      note(input, record.key, site.counts_hits() ? bucket_of(record.count) : 0);
    }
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

// Keys are hashes, so adding the bucket to one is very unlikely to give another.
void FeatureTable::note(std::size_t input, std::uint64_t key, std::uint8_t bucket) {
  lists_[input].push_back(numbers_.try_emplace(key + bucket, numbers_.size()).first->second);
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
  replayer.run_each(views_of(inputs), [&](std::size_t input, const Run& run) {
    progress.show("replaying inputs", input, inputs.size());
    if (run.outcome == Outcome::ok) table.add(input, run, replayer.executor().sites());
  });
  Distilled distilled{.corpus_size = inputs.size(), .features = table.size()};
  for (const std::size_t index : cover(table.finish())) distilled.inputs.push_back(inputs[index]);
  return distilled;
}

}  // namespace ijon
