// The choices about snapshots, with no target.
#include "execute/snapshot_table.h"
#include "search/snapshots/cut_planner.h"
#include "search/snapshots/snapshot_gauge.h"
#include "search/state/shared_state.h"
#include "test/support/catch.h"

namespace ijon {
namespace {

// Plans and settles a run as a faultless shim would. Returns the bytes that it skips.
std::size_t run_in(SnapshotTable& table, std::vector<std::uint32_t>& offsets,
                   std::string_view input, Cut cut) {
  const ijon_snapshot_order planned = table.plan(as_bytes(input), cut);
  ijon_snapshot_order done = planned;
  done.skipped = offsets.at(planned.from);
  if (planned.into != 0) done.taken_at = offsets.at(planned.into) = planned.cut;
  table.settle(as_bytes(input), planned, done, 100);
  return done.skipped;
}

TEST_CASE("a run starts from the snapshot of its longest prefix") {
  SnapshotTable table(1 << 20);
  std::vector<std::uint32_t> offsets(IJON_MOST_SNAPSHOTS + 1);
  CHECK(run_in(table, offsets, "abcdefgh", {2}) == 0);
  CHECK(run_in(table, offsets, "abcdefgh", {6}) == 2);
  CHECK(run_in(table, offsets, "abcdefgh", {7, 2}) == 6);
  CHECK(run_in(table, offsets, "abcdefgh", {}) == 6);
  CHECK(run_in(table, offsets, "abcdeXgh", {}) == 2);
  CHECK(run_in(table, offsets, "a", {}) == 0);
  table.clear();
  CHECK(run_in(table, offsets, "abcdefgh", {}) == 0);
}

TEST_CASE("a snapshot that is dear to take again outlasts many cheap ones") {
  SnapshotTable table(1 << 20);
  std::vector<std::uint32_t> offsets(IJON_MOST_SNAPSHOTS + 1);
  const std::string input(2000, 'a');
  for (std::size_t cut = 1000; cut < 1100; cut++) run_in(table, offsets, input, {cut});
  CHECK(run_in(table, offsets, input.substr(0, 1000) + "b", {}) == 1000);
}

TEST_CASE("snapshots are tried on slow inputs, and kept only where audits show a gain") {
  SnapshotGauge gauge;
  gauge.note_whole(Cost{200});
  CHECK_FALSE(gauge.cost_model_for(100, Cost{300}));
  REQUIRE(gauge.cost_model_for(100, Cost{5200}));
  const bool does_pay = GENERATE(true, false);
  for (int audit = 0; audit < 6; audit++)
    gauge.note_audit({Cost{5200}, Cost{does_pay ? 700.0 : 5200}, 90, 100});
  CHECK(gauge.cost_model_for(100, Cost{5200}).has_value() == does_pay);
  gauge.note_whole(Cost{1e9});
  CHECK(gauge.cost_model_for(100, Cost{5200}));
}

TEST_CASE("a run that was held up is no likelier to be audited than another") {
  SnapshotGauge gauge;
  gauge.note_audit({Cost{5200}, Cost{700}, 90, 100});
  CHECK_FALSE(gauge.note_resumed(Cost{1e6}));
  CHECK(gauge.note_resumed(Cost{700}));
}

TEST_CASE("changes far from the end get a share of the time that follows what they pay") {
  const bool do_far_ones_pay = GENERATE(true, false);
  const Entry parent{.bytes = share(Bytes(1000))};
  CutPlanner planner;
  double far_cost = 0;
  double all_cost = 0;
  for (int count = 0; count < 20'000; count++) {
    const bool is_far = count % 2 == 0;
    Bytes mutant = *parent.bytes;
    mutant[is_far ? 100 : 990] = 1;
    planner.begin_batch();
    if (!planner.admit(0, parent, mutant, {Cost{200'000}, Cost{10'000}})) continue;
    REQUIRE(planner.all()[0].offset <= (is_far ? 100U : 990U));
    const double cost = is_far ? 9e6 : 3e5;
    planner.note(0, Cost{cost}, is_far == do_far_ones_pay);
    all_cost += cost;
    far_cost += is_far ? cost : 0;
  }
  CHECK(far_cost / all_cost > (do_far_ones_pay ? 0.5 : 0.05));
  CHECK(far_cost / all_cost < (do_far_ones_pay ? 0.95 : 0.15));
}

// One slot, whose verified input has the value 5.
struct VerifiedSlot {
  VerifiedSlot() { offer(verified, 5, true); }

  void offer(const SharedBytes& bytes, std::uint64_t value, bool is_whole) {
    std::vector<std::uint32_t> improved;
    state.offer_scores({bytes, {}, Cost{100}, 100, is_whole ? Shortcut::none : Shortcut::snapshot},
                       std::vector<Score>{{goal, value == limit, 0, value}}, improved);
  }

  static constexpr std::uint64_t limit = 100;
  SearchSettings settings;
  SharedState state{settings, {}};
  SiteIndex goal = state.add_site({1, "game.c", 7, IJON_KIND_MAX});
  SharedBytes verified = share(to_bytes("verified"));
  SharedBytes claimed = share(to_bytes("claimed"));
};

TEST_CASE_METHOD(VerifiedSlot, "a best from a snapshot is saved only once a whole run has it") {
  CHECK_FALSE(state.next_unverified());
  offer(claimed, 9, false);
  CHECK(state.max().best_input(0) == claimed);
  CHECK(state.take_checkpoint().best.at(0).bytes == verified);
  REQUIRE(state.next_unverified() == 0U);

  const bool holds = GENERATE(true, false);
  offer(claimed, holds ? 9 : 3, true);
  CHECK(state.settle_verification(0, claimed) == holds);
  CHECK(state.max().best_input(0) == (holds ? claimed : verified));
  CHECK(state.max().map().slots()[0].value == (holds ? 9U : 5U));
  CHECK(state.take_checkpoint().best.size() == (holds ? 1U : 0U));
  CHECK_FALSE(state.next_unverified());
}

TEST_CASE("a stop rescues an unverified best, but not a trial's") {
  SiteRegistry sites;
  MaxCorpus max(sites, 1, {});
  const SiteIndex goal = sites.add({1, "game.c", 7, IJON_KIND_MAX});
  const SharedBytes claimed = share(to_bytes("claimed"));
  std::vector<std::uint32_t> improved;
  max.offer({claimed, {}, Cost{100}, 100, Shortcut::snapshot},
            std::vector<Score>{{goal, false, 0, 9}}, improved);
  CHECK(max.unverified_inputs() == std::vector{claimed});
  sites[goal].holds_entries = true;
  CHECK(max.unverified_inputs().empty());
}

TEST_CASE_METHOD(VerifiedSlot,
                 "the verification of a muted site's best waits until it is heard again") {
  offer(claimed, 9, false);
  state.set_mutes({{"game.c", 7}});
  CHECK_FALSE(state.next_unverified());
  CHECK(state.settle_verification(0, claimed));
  state.set_mutes({});
  CHECK(state.next_unverified() == 0U);
  CHECK(state.max().best_input(0) == claimed);
}

TEST_CASE_METHOD(VerifiedSlot, "a snapshot's false best does not cost the verified one its place") {
  offer(claimed, 9, false);
  state.doubt_best(0, 1);
  offer(share(to_bytes("worse")), 2, true);
  CHECK_FALSE(state.settle_verification(0, claimed));
  CHECK(state.max().map().slots()[0].value == 5);
  CHECK(state.take_checkpoint().best.at(0).bytes == verified);
}

TEST_CASE_METHOD(VerifiedSlot, "one low run does not take back a value that two runs had") {
  offer(claimed, 9, true);
  offer(claimed, 9, true);
  state.doubt_best(0, 0);
  CHECK(state.max().verified_value(0) == 9U);
  CHECK(state.max().map().slots()[0].value == 9);
}

TEST_CASE_METHOD(VerifiedSlot, "a goal stays at its limit when a snapshot shortens its input") {
  offer(claimed, limit, true);
  CHECK_FALSE(state.max().map().slots()[0].at_limit);
  offer(claimed, limit, true);
  const SharedBytes shorter = share(to_bytes("short"));
  offer(shorter, limit, false);
  CHECK(state.max().map().slots()[0].at_limit);
  CHECK_FALSE(state.settle_verification(0, shorter));
  CHECK(state.max().map().slots()[0].at_limit);
}

}  // namespace
}  // namespace ijon
