// Picks a small part of a corpus that has all its features: each edge and INC cell in each bucket
// of counts, each other cell, and each slot's best value.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "execute/run.h"
#include "execute/site.h"
#include "inspect/replay/stored_target.h"
#include "replay/replayer.h"
#include "support/progress.h"

namespace ijon {

using FeatureList = std::vector<std::uint32_t>;

// What one run has reached, in terms that hold for every process of a build.
struct Reach {
  struct Best {
    std::uint64_t slot = 0;
    std::uint64_t value = 0;
  };

  std::vector<std::uint64_t> features;
  std::vector<std::uint64_t> edges;
  std::vector<Best> bests;
};

// For the replayer's latest run.
[[nodiscard]] Reach reach_of(const Run& run, Replayer& replayer);

// Numbers the features of some inputs, from 0, as they turn up. A slot's best value is a feature
// of the first input that is added with it.
class FeatureTable {
 public:
  explicit FeatureTable(std::size_t inputs) : lists_(inputs) {}

  void add(std::size_t input, const Reach& reach);
  [[nodiscard]] std::size_t size() const { return numbers_.size() + best_.size(); }

  // The sorted features of each input. Call it once.
  std::vector<FeatureList> finish();

 private:
  struct Best {
    std::uint64_t value = 0;
    std::size_t input = 0;
  };

  std::unordered_map<std::uint64_t, std::uint32_t> numbers_;
  std::map<std::uint64_t, Best> best_;
  std::vector<FeatureList> lists_;
};

// The indices, in order, of lists that together hold every feature, and of which none can be
// spared. It prefers the earlier lists.
[[nodiscard]] std::vector<std::size_t> cover(std::span<const FeatureList> lists);

struct Distilled {
  std::vector<InputFile> inputs;
  std::size_t corpus_size = 0;
  std::size_t features = 0;
};

// From the queue and the best inputs, without those that now fail. Each of those gets a warning.
[[nodiscard]] Distilled distill(const StoredTarget& target, Progress& progress);

}  // namespace ijon
