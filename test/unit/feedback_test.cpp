#include <bit>
#include <set>

#include <algorithm>
#include <map>
#include "feedback/buckets.h"
#include "feedback/coverage_map.h"
#include "feedback/fault_map.h"
#include "feedback/max_map.h"
#include "feedback/observer.h"
#include "support/random.h"
#include "test/support/catch.h"

namespace ijon {
namespace {

TEST_CASE("each count has one of AFL's eight buckets, and they rise with it") {
  CHECK(bucket_of(0) == 0);
  std::vector<std::uint32_t> starts;
  for (std::uint32_t count = 1; count < 1000; count++) {
    REQUIRE(std::has_single_bit(bucket_of(count)));
    if (bucket_of(count) > bucket_of(count - 1)) starts.push_back(count);
  }
  CHECK(starts == std::vector<std::uint32_t>{1, 2, 3, 4, 8, 16, 32, 128});
  Random random(1);
  for (int draw = 0; draw < 1000; draw++) {
    REQUIRE(bucket_of(static_cast<std::uint32_t>(random.next()) | 256U) == bucket_of(128));
  }
}

TEST_CASE("the coverage map finds each key and each of its buckets new exactly once") {
  Random random(1);
  CoverageMap map;
  std::map<std::uint64_t, std::set<int>> model;
  for (int step = 0; step < 5000; step++) {
    const Feature feature{.key = ijon_simple_hash(random.below(500)),
                          .bucket = bucket_of(1 + random.mostly_small(300))};
    std::set<int>& buckets = model[feature.key];
    const Novelty expected = buckets.empty()                    ? Novelty::new_key
                             : buckets.contains(feature.bucket) ? Novelty::none
                                                                : Novelty::new_count;
    buckets.insert(feature.bucket);
    REQUIRE(map.novelty(feature) == expected);
    REQUIRE(map.merge(feature) == expected);
  }
}

TEST_CASE("a feature that stays unstable stops being new") {
  CoverageMap map;
  const Feature feature{.key = 5, .bucket = 1};
  map.note_unstable(feature);
  CHECK(map.novelty(feature) == Novelty::new_key);
  for (int count = 0; count < 300; count++) map.note_unstable(feature);
  CHECK(map.novelty(feature) == Novelty::none);
}

TEST_CASE("the max-map keeps each slot's greatest value with its shortest input") {
  Random random(1);
  MaxMap map(512);
  // The greater pair is the better.
  std::map<std::pair<SiteIndex, std::uint64_t>, std::pair<std::uint64_t, long>> model;
  for (int step = 0; step < 5000; step++) {
    const Score score{.site = static_cast<SiteIndex>(1 + random.below(3)),
                      .slot = random.below(40),
                      .value = random.below(8)};
    const std::size_t size = random.below(20);
    const std::pair offered{score.value, -static_cast<long>(size)};
    const auto [known, is_first] = model.try_emplace({score.site, score.slot}, offered);
    auto& best = known->second;
    const MaxMap::Change expected = is_first || score.value > best.first ? MaxMap::Change::better
                                    : offered > best                     ? MaxMap::Change::shorter
                                                                         : MaxMap::Change::none;
    best = std::max(best, offered);
    const std::uint32_t slot = map.slot_of(score);
    REQUIRE(map.offer(slot, score, size) == expected);
    REQUIRE(map.slots()[slot].value == best.first);
  }
  CHECK(map.slots().size() == model.size());
  CHECK_FALSE(map.has_shared());
}

TEST_CASE("keys past the max-map's capacity share the slots of their own site") {
  MaxMap map(4);
  for (std::uint64_t key = 0; key < 100; key++) {
    for (const SiteIndex site : {1, 2}) {
      const Score score{.site = site, .slot = key};
      const std::uint32_t slot = map.slot_of(score);
      REQUIRE(map.slots()[slot].site == site);
      REQUIRE(map.find(score) == slot);
    }
  }
  CHECK(map.slots().size() == 4);
  CHECK(map.has_shared());
  CHECK(map.slot_of({.site = 3}) == 4);
}

TEST_CASE("a slot at its limit takes a shorter input, but no better value") {
  MaxMap map(4);
  const std::uint32_t slot = map.slot_of({.site = 1});
  CHECK(map.offer(slot, {1, true, 0, 10}, 5) == MaxMap::Change::better);
  CHECK(map.offer(slot, {1, true, 0, 11}, 5) == MaxMap::Change::none);
  CHECK(map.offer(slot, {1, true, 0, 10}, 4) == MaxMap::Change::shorter);
}

TEST_CASE("a fault is new if it has a mark that none had, or lacks one that all had") {
  for (std::uint64_t seed = 0; seed < 50; seed++) {
    Random random(seed);
    FaultMap map;
    unsigned in_any = 0;
    unsigned in_all = ~0U;
    for (int step = 0; step < 30; step++) {
      const auto bits = static_cast<unsigned>(((random.next() | random.next()) & 0xffU) | 1U);
      FaultMarks marks;
      for (unsigned bit = 0; bit < 8; bit++) {
        if ((bits >> bit & 1U) != 0) marks.push_back(bit + 1);
      }
      REQUIRE(map.merge(marks) == ((bits & ~in_any) != 0 || (in_all & ~bits) != 0));
      REQUIRE_FALSE(map.is_new(marks));
      in_any |= bits;
      in_all &= bits;
    }
  }
}

TEST_CASE("a fault's marks are its end and its edges, not its counts and values") {
  const Run crash{.outcome = Outcome::crash, .signal = 11, .fault = 7};
  const FaultMarks marks =
      marks_of_path(crash, {{{1, 0, 0, 1}, {50, 0, 2, 1}}, {{3, false, 1, 1}}});
  CHECK(marks == marks_of_path(crash, {{{51, 0, 2, 1}, {1, 0, 0, 4}}, {{3, false, 2, 2}}}));
  CHECK(marks != marks_of_path(crash, {{{2, 0, 0, 1}, {50, 0, 2, 1}}, {{3, false, 1, 1}}}));
  CHECK(marks_of_end(crash) != marks_of_end({.outcome = Outcome::crash, .signal = 6, .fault = 7}));
  CHECK(marks_of_end(crash) != marks_of_end({.outcome = Outcome::crash, .signal = 11}));
}

Observer observer_with_module_at(std::uint32_t first_edge) {
  Observer observer;
  observer.set_modules(
      std::vector<Module>{{.id = 77, .first_edge = first_edge, .edge_count = 100}});
  observer.set_sites({{}, {1, false, false}, {2, true, false}, {3, false, false, true}});
  return observer;
}

TEST_CASE("an observer dismisses a run exactly when it remembers all of it") {
  Random random(1);
  Observer observer = observer_with_module_at(IJON_PAGE);
  Observation observation;
  std::set<std::pair<std::uint64_t, int>> model;
  for (int step = 0; step < 3000; step++) {
    const auto draw = [&](std::size_t bound) {
      return static_cast<std::uint32_t>(random.below(bound));
    };
    const std::vector<std::uint32_t> edges = {(IJON_PAGE + draw(100)) << 8 | (1 + draw(5))};
    const std::uint32_t site = draw(2);
    const std::vector<ijon_record> records = {{1 + site + 2 * draw(50), 0, 1 + draw(5), site}};
    const Run run{.edges = edges, .records = records};
    const bool may_be_new = observer.may_be_new(run, 1);
    observer.observe(run, observation);
    bool is_new = false;
    for (const Feature& feature : observation.features) {
      is_new |= model.emplace(feature.key, feature.bucket).second;
      observer.remember(feature);
    }
    REQUIRE(may_be_new == is_new);
    if (step % 100 != 0) continue;
    observer.forget(observation.features[0]);
    REQUIRE(observer.may_be_new(run, 1));
    observer.remember(observation.features[0]);
  }
}

TEST_CASE(
    "an observer lets through a better score or a shorter tie, and no ignored or unknown site") {
  Observer observer = observer_with_module_at(IJON_PAGE);
  observer.remember({.site = 2, .slot = 9}, 50, 10);
  const auto passes = [&](ijon_record record, std::size_t size) {
    return observer.may_be_new({.records = {&record, 1}}, size);
  };
  CHECK(passes({9, 51, 0, 2}, 20));
  CHECK(passes({9, 50, 0, 2}, 9));
  CHECK(passes({8, 0, 0, 2}, 20));
  CHECK_FALSE(passes({9, 50, 0, 2}, 10));
  CHECK_FALSE(passes({9, 49, 0, 2}, 1));
  CHECK_FALSE(passes({1, 0, 1, 3}, 1));
  CHECK_FALSE(passes({1, 0, 1, 4000}, 1));
}

TEST_CASE("an edge has the same key wherever its module's counters lie") {
  const auto key = [](std::uint32_t first_edge, std::uint32_t edge) {
    const std::uint32_t item = (first_edge + edge) << 8 | 1;
    Observation observation;
    observer_with_module_at(first_edge).observe({.edges = {&item, 1}}, observation);
    return observation.features.at(0).key;
  };
  CHECK(key(IJON_PAGE, 5) == key(3 * IJON_PAGE, 5));
  CHECK(key(IJON_PAGE, 5) != key(IJON_PAGE, 6));
}

}  // namespace
}  // namespace ijon
