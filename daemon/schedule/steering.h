// Gives most turns to the entries that come nearest to the code that a diff changed.
//
// Each destination keeps the entries that are nearest to it. Destinations take turns, and one that
// few entries get near has more time than one that most of them reach.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "feedback/observation.h"
#include "model/distances.h"
#include "schedule/turn_queue.h"

namespace ijon {

class Steering {
 public:
  struct Pick {
    std::uint32_t destination = 0;
    std::uint32_t place = 0;  // among its entries
    std::uint32_t entry = 0;  // in the coverage corpus
  };

  explicit Steering(std::shared_ptr<const Distances> distances);

  [[nodiscard]] const Distances& distances() const { return *distances_; }
  // The entry must stay in the corpus for good.
  void add(std::uint32_t entry, const Observation& observation);
  // None if it is the turn of the ordinary schedule.
  [[nodiscard]] std::optional<Pick> pick() const;
  // For every turn, with what `pick` gave. `power` is the entry's, and `cost` may be a negative
  // correction.
  void charge(const std::optional<Pick>& pick, Cost cost, double power);
  // Those of the destination whose turn is next.
  [[nodiscard]] std::span<const std::uint32_t> nearest_entries() const;

 private:
  struct Destination {
    std::uint8_t distance = Distances::far;
    std::vector<std::uint32_t> entries;  // by place in `turns`
    TurnQueue turns;
    Cost due;  // as in Shares
  };

  [[nodiscard]] const Destination* next() const;

  std::shared_ptr<const Distances> distances_;
  std::vector<Destination> destinations_;
  std::size_t entries_ = 0;
  Cost lead_;  // of steered turns over the others, weighed by their shares
};

}  // namespace ijon
