// What a campaign keeps, and whose turn it is, with no target.
#include "search/knowledge.h"

#include <set>
#include "search/state/import_queue.h"
#include "test/support/catch.h"

namespace ijon {
namespace {

Find find_of(std::string_view text, Origin origin = Origin::mutation) {
  return {share(to_bytes(text)), {origin}, 100, 100};
}

Observation edge(std::uint64_t key, std::uint8_t bucket = 1) {
  return {{{.key = key, .bucket = bucket}}};
}

struct Knowing {
  Knowing() { knowledge.finish_replay(); }

  void offer(std::string_view text, std::uint64_t value, bool at_limit = false) {
    std::vector<std::uint32_t> improved;
    knowledge.offer_scores(find_of(text), std::vector<Score>{{goal, at_limit, 0, value}}, improved);
    for (const std::uint32_t slot : improved) knowledge.confirm_best(slot, {});
  }

  // The inputs that get the next turns.
  std::set<std::string> fuzzed() {
    std::set<std::string> inputs;
    for (int count = 0; count < 200; count++) {
      inputs.emplace(as_text(*knowledge.begin_turn(1e4, random).entry.bytes));
    }
    return inputs;
  }

  SearchSettings settings;
  Knowledge knowledge{settings, {}};
  SiteIndex goal = knowledge.source_of({1, "src/game.c", 7, IJON_KIND_MAX_UNTIL});
  Random random{1};
};

TEST_CASE_METHOD(Knowing, "an input is kept for a new key or count, or for being a seed") {
  const float for_key = knowledge.keep(find_of("key"), edge(1));
  const float for_count = knowledge.keep(find_of("count"), edge(1, 2));
  CHECK((for_key > for_count && for_count > 0));
  CHECK(knowledge.keep(find_of("old"), edge(1)) == 0);
  knowledge.keep(find_of("seed", Origin::seed), edge(1));
  knowledge.keep(find_of("seed", Origin::seed), edge(1));
  const Checkpoint checkpoint = knowledge.take_checkpoint();
  REQUIRE(checkpoint.queue.size() == 3);
  CHECK((checkpoint.queue[2].id == 2 && as_text(*checkpoint.queue[2].bytes) == "seed"));
  CHECK(checkpoint.summary.edges == 1);
  CHECK(knowledge.take_checkpoint().queue.empty());
}

TEST_CASE_METHOD(Knowing, "fuzzing goes on from a slot's best input until its limit or a mute") {
  knowledge.keep(find_of("entry"), edge(1));
  offer("low", 1);
  offer("higher", 2);
  offer("worse", 1);
  CHECK(fuzzed() == std::set<std::string>{"entry", "higher"});
  offer("tie", 2);
  const Checkpoint checkpoint = knowledge.take_checkpoint();
  REQUIRE(checkpoint.best.size() == 1);
  CHECK(as_text(*checkpoint.best[0].bytes) == "tie");

  SECTION("limit") { offer("top", 3, true); }
  SECTION("mute") { knowledge.set_mutes({{"game.c", 7}}); }
  CHECK(fuzzed() == std::set<std::string>{"entry"});
}

TEST_CASE("a stored best input whose site is gone moves to the queue") {
  const SearchSettings settings;
  Knowledge knowledge(settings, {.best = {{"old slot", share(to_bytes("best"))}}});
  knowledge.finish_replay();
  const Checkpoint checkpoint = knowledge.take_checkpoint();
  CHECK(as_text(*checkpoint.queue.at(0).bytes) == "best");
  CHECK(checkpoint.retired_best == std::vector<std::string>{"old slot"});
}

TEST_CASE("no offer leaves the inbox before all that was stored is replayed") {
  ImportQueue inbox({.queue = {share(to_bytes("stored"))}});
  inbox.add({share(to_bytes("offered"))});
  inbox.give_back(inbox.take().at(0));
  const std::vector<PendingInput> stored = inbox.take();
  REQUIRE(stored.size() == 1);
  CHECK(inbox.take().empty());
  inbox.finish(stored[0]);
  CHECK(as_text(*inbox.take().at(0).offer.bytes) == "offered");
  CHECK(inbox.unfinished() == 1);
}

}  // namespace
}  // namespace ijon
