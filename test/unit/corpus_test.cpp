#include <set>

#include <algorithm>
#include <map>
#include "corpus/coverage_queue.h"
#include "support/random.h"
#include "test/support/catch.h"

namespace ijon {
namespace {

TEST_CASE("the favoured entries are the cheapest for each feature") {
  Random random(1);
  CoverageQueue queue;
  CoverageMap coverage;
  std::map<std::uint64_t, std::pair<float, std::uint32_t>> cheapest;
  for (std::uint32_t id = 0; id < 200; id++) {
    const auto price = static_cast<float>(random.below(50));
    REQUIRE(queue.add({.bytes = share(to_bytes(std::to_string(id))), .price = price}) == id);
    Observation observation;
    for (int count = 0; count < 4; count++) {
      const std::uint64_t key = ijon_simple_hash(random.below(40));
      observation.features.push_back({.key = key});
      auto& best = cheapest.try_emplace(key, price, id).first->second;
      best = std::min(best, {price, id});
    }
    queue.compete(id, observation, coverage);
    std::set<std::uint32_t> cheapest_ids;
    for (const auto& each : cheapest) cheapest_ids.insert(each.second.second);
    REQUIRE(queue.favoured() == cheapest_ids.size());
    for (const std::uint32_t id : cheapest_ids) REQUIRE(queue[id].is_favoured());
  }
}

TEST_CASE("the queue knows its contents, and which entries have had no turn") {
  CoverageQueue queue;
  queue.add({.bytes = share(to_bytes("one"))});
  queue.add({.bytes = share({})});
  CHECK(queue.contains(as_bytes("one")));
  CHECK(queue.contains({}));
  CHECK_FALSE(queue.contains(as_bytes("on")));
  queue.note_turn(0);
  queue.note_turn(0);
  CHECK(queue.pending() == 1);
}

}  // namespace
}  // namespace ijon
