// What a campaign keeps, and whose turn it is, with no target.

#include "search/state/shared_state.h"
#include <set>
#include "test/support/catch.h"

namespace ijon {
namespace {

Find find_of(std::string_view text, Origin origin = Origin::mutation) {
  return {share(to_bytes(text)), {origin}, Cost{100}, 100};
}

Observation edge(std::uint64_t key, std::uint8_t bucket = 1) {
  return {{{.key = key, .bucket = bucket}}};
}

struct EmptyState {
  void offer(std::string_view text, std::uint64_t value, bool at_limit = false) {
    std::vector<std::uint32_t> improved;
    const Find find = find_of(text);
    // The second run verifies the first.
    for (int run = 0; run < 2; run++) {
      state.offer_scores(find, std::vector<Score>{{goal, at_limit, 0, value}}, improved);
    }
    for (const std::uint32_t slot : improved) state.confirm_best(slot, {});
  }

  // The inputs that get the next turns.
  std::set<std::string> fuzzed() {
    std::set<std::string> inputs;
    for (int count = 0; count < 200; count++) {
      inputs.emplace(as_text(*state.begin_turn(Cost{1e4}, random).entry.bytes));
    }
    return inputs;
  }

  SearchSettings settings;
  SharedState state{settings, {}};
  SiteIndex goal = state.add_site({1, "src/game.c", 7, IJON_KIND_MAX_UNTIL});
  Random random{1};
};

TEST_CASE_METHOD(EmptyState, "an input is kept for a new key or count, or for being a seed") {
  const float for_key = state.keep(find_of("key"), edge(1));
  const float for_count = state.keep(find_of("count"), edge(1, 2));
  CHECK((for_key > for_count && for_count > 0));
  CHECK(state.keep(find_of("old"), edge(1)) == 0);
  state.keep(find_of("seed", Origin::seed), edge(1));
  state.keep(find_of("seed", Origin::seed), edge(1));
  const Checkpoint checkpoint = state.take_checkpoint();
  REQUIRE(checkpoint.queue.size() == 3);
  CHECK((checkpoint.queue[2].id == 2 && as_text(*checkpoint.queue[2].bytes) == "seed"));
  CHECK(checkpoint.summary.edges == 1);
  CHECK(state.take_checkpoint().queue.empty());
}

TEST_CASE("a site's keys count as memory, and so do its inputs until they get files") {
  SiteRegistry sites;
  CoverageCorpus corpus(sites, {});
  const SiteIndex site = sites.add({2, "src/game.c", 9, IJON_KIND_SET});
  sites[site].holds_entries = true;
  for (const std::uint64_t key : {1, 2}) {
    corpus.add(find_of(std::string(1000, static_cast<char>(key))),
               {{{.key = key, .site = site, .bucket = 1}}});
  }
  const std::size_t of_both = corpus.held_bytes(site);
  CHECK((of_both >= 2000 && of_both < 4000));
  CHECK(corpus.release(site, 1) == 1);
  CHECK(corpus.held_bytes(site) < of_both - 1000);
  CHECK(corpus.release(site, 1) == 1);
  CHECK((corpus.held_bytes(site) > 0 && corpus.held_bytes(site) < 1000));
  corpus.forget(site);
  CHECK(corpus.held_bytes(site) == 0);
}

TEST_CASE_METHOD(EmptyState, "fuzzing goes on from a slot's best input until its limit or a mute") {
  state.keep(find_of("entry"), edge(1));
  offer("low", 1);
  offer("higher", 2);
  offer("worse", 1);
  CHECK(fuzzed() == std::set<std::string>{"entry", "higher"});
  offer("tie", 2);
  const Checkpoint checkpoint = state.take_checkpoint();
  REQUIRE(checkpoint.best.size() == 1);
  CHECK(as_text(*checkpoint.best[0].bytes) == "tie");

  SECTION("limit") { offer("top", 3, true); }
  SECTION("mute") { state.set_mutes({{"game.c", 7}}); }
  CHECK(fuzzed() == std::set<std::string>{"entry"});
}

TEST_CASE("a stored best input whose site is gone moves to the queue") {
  const SearchSettings settings;
  SharedState state(settings, {.best = {{"old slot", share(to_bytes("best"))}}});
  state.finish_import(state.take_imports().at(0));
  const Checkpoint checkpoint = state.take_checkpoint();
  CHECK(as_text(*checkpoint.queue.at(0).bytes) == "best");
  CHECK(checkpoint.retired_best == std::vector<std::string>{"old slot"});
}

TEST_CASE("no import leaves the queue before all that was stored is replayed") {
  ImportQueue imports({.queue = {share(to_bytes("stored"))}});
  imports.add({share(to_bytes("offered"))});
  imports.give_back(imports.take().at(0));
  const std::vector<PendingInput> stored = imports.take();
  REQUIRE(stored.size() == 1);
  CHECK(imports.take().empty());
  imports.finish(stored[0]);
  CHECK(as_text(*imports.take().at(0).input.bytes) == "offered");
  CHECK(imports.unfinished() == 1);
}

}  // namespace
}  // namespace ijon
