#include <cmath>

#include <algorithm>
#include <array>
#include <optional>
#include "feedback/flood_gate.h"
#include "schedule/power.h"
#include "schedule/shares.h"
#include "schedule/timeout_policy.h"
#include "schedule/turn_queue.h"
#include "test/support/catch.h"

namespace ijon {
namespace {

TEST_CASE("a slow find raises the timeout of its own mutants only, and not without end") {
  using std::chrono::milliseconds;
  const SearchSettings settings;
  TimeoutPolicy timeouts(settings);
  timeouts.note_kept_input(1e6, false);
  timeouts.note_kept_input(100e6, true);
  CHECK(timeouts.ordinary(1e6) == milliseconds{25});
  CHECK(timeouts.ordinary(100e6) == milliseconds{520});
  timeouts.note_mutants({}, 100);
  CHECK(timeouts.ordinary(1e6) == milliseconds{7});
  timeouts.note_mutants(Cost::milliseconds(1000), 0);
  CHECK(timeouts.ordinary(1e6) == milliseconds{25});
  timeouts.note_kept_input(1900e6, true);
  CHECK(timeouts.patient() == milliseconds{2000});
  // A slow seed shows that the target is slow.
  timeouts.note_kept_input(1000e6, false);
  CHECK(timeouts.patient() == milliseconds{5020});
}

TEST_CASE("the next turn goes to the least charged, and among equals to the newest") {
  Random random(1);
  TurnQueue queue;
  CHECK_FALSE(queue.has_next());
  // By place: its charge, and its age. The least pair is next.
  std::vector<std::pair<double, int>> model;
  for (int step = 0; step < 5000; step++) {
    const auto place = static_cast<std::uint32_t>(random.below(model.size()));
    if (model.empty() || random.one_in(50)) {
      REQUIRE(queue.join() == model.size());
      model.emplace_back(0, -step);
    } else if (random.one_in(10)) {
      queue.refresh(place);
      model[place] = {0, -step};
    } else if (random.one_in(10)) {
      queue.retire(place);
      model[place].first = INFINITY;
    } else {
      const double amount = static_cast<double>(random.below(8)) - 2;
      queue.charge(place, Cost{amount});
      model[place].first += amount;
    }
    const auto least = std::ranges::min_element(model);
    REQUIRE(queue.has_next() == std::isfinite(least->first));
    if (queue.has_next()) REQUIRE(queue.next() == least - model.begin());
  }
}

// Edges, a map site and a goal.
struct Sites {
  explicit Sites(std::optional<unsigned> max_queue_share = {}) : shares(max_queue_share) {
    for (const SiteIndex site : {0, 1, 2}) {
      shares.add_site(site == 2);
      shares.set_status(site, Shares::Status::active);
    }
  }

  // Only the site `paying` makes finds, and a pick of the map site costs `slowness` times more.
  std::array<int, 3> picks(std::optional<SiteIndex> paying, double slowness = 1) {
    std::array<int, 3> counts{};
    for (int turn = 0; turn < 10'000; turn++) {
      const SiteIndex site = shares.pick(random).value();
      counts.at(site)++;
      shares.charge(site, Cost{site == 1 ? slowness * 1e5 : 1e5});
      if (site == paying) shares.note_find(site, 1);
    }
    return counts;
  }

  Shares shares;
  Random random{1};
};

TEST_CASE("the site that pays gets the most time, and none starves") {
  const SiteIndex paying = GENERATE(0, 1, 2);
  Sites sites;
  const std::array<int, 3> picks = sites.picks(paying);
  for (const SiteIndex site : {0, 1, 2}) {
    CHECK(picks.at(site) > 0);
    CHECK((site == paying || picks.at(site) < picks.at(paying)));
    CHECK(sites.shares.is_stalled(site) == (site != paying));
  }
}

TEST_CASE("edges get more time the more entries they have, up to 300") {
  const auto edge_picks = [](std::size_t entries) {
    Sites sites;
    sites.shares.note_edge_entries(entries);
    return sites.picks({})[0];
  };
  CHECK(edge_picks(10) < edge_picks(150));
  CHECK(edge_picks(150) < edge_picks(300));
  CHECK(edge_picks(300) == edge_picks(3000));
}

TEST_CASE("a slow site pays for its time, a throttled one gets little and an idle one none") {
  CHECK(Sites().picks({}, 100)[1] < Sites().picks({})[1] / 5);
  Sites sites;
  sites.shares.set_status(1, Shares::Status::throttled);
  sites.shares.set_status(2, Shares::Status::idle);
  const std::array<int, 3> picks = sites.picks(1);
  CHECK(picks[1] < picks[0] / 10);
  CHECK(picks[2] == 0);
  for (const SiteIndex site : {0, 1}) sites.shares.set_status(site, Shares::Status::idle);
  CHECK_FALSE(sites.shares.pick(sites.random));
}

TEST_CASE("a fixed share of picks goes to goals, whoever pays") {
  const int percent = GENERATE(0, 30, 100);
  CHECK(std::abs(Sites(percent).picks(1)[2] - 100 * percent) <= (percent == 30 ? 300 : 0));
}

TEST_CASE("every schedule gives a finite power, and no less to the favoured or the rare") {
  Random random(1);
  for (std::size_t index = 0; index < power_schedule_names.size(); index++) {
    const auto schedule = static_cast<PowerSchedule>(index);
    CAPTURE(power_schedule_names.at(index));
    for (int draw = 0; draw < 300; draw++) {
      Standing standing{static_cast<std::uint32_t>(random.mostly_small(1U << 31)),
                        static_cast<double>(random.mostly_small(1U << 31)),
                        static_cast<double>(random.mostly_small(1U << 31)), false,
                        random.one_in(2)};
      const double power = power_of(schedule, standing);
      REQUIRE((power > 0 && std::isfinite(power)));
      standing.hits /= 2;
      REQUIRE(power_of(schedule, standing) >= power);
      standing.is_favoured = true;
      REQUIRE(power_of(schedule, standing) >= power);
    }
  }
}

TEST_CASE("a flood is told from an honest log by its finds for each run, and is capped") {
  FloodGate honest;
  FloodGate flood;
  int let_through = 0;
  for (int run = 0; run < 1'000'000; run++) {
    const bool is_new = run % 100 == 0;
    if (is_new) honest.note_input();
    honest.note_sample(1, is_new ? 1 : 0);
    if (!flood.is_flooding()) flood.note_input();
    flood.note_sample(1, 1);
    let_through += flood.is_flooding() && flood.lets_one_through() ? 1 : 0;
  }
  CHECK_FALSE(honest.is_flooding());
  CHECK(flood.is_flooding());
  CHECK(let_through < 1000);
}

}  // namespace
}  // namespace ijon
