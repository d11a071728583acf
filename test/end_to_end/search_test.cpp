// The features of the search, each against its obstacle in targets/obstacles.c.
#include <cmath>
#include "schedule/power.h"
#include "search/fuzzer.h"
#include "test/end_to_end/probe.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

struct Obstacles {
  explicit Obstacles(const std::string& form = "harness", const Words& flags = {})
      : command(build_as(folder, "obstacles.c", form, Words{"-O1"} + flags)) {}

  Campaign face(const std::string& obstacle, int budget, const Words& options = {},
                Environment environment = {}) {
    environment["OBSTACLE"] = obstacle;
    return fuzz(folder / std::to_string(campaigns++),
                options + Words{"--max-execs", std::to_string(budget)}, command, {environment});
  }

  bool passes(const std::string& obstacle, const Words& options = {}) {
    return face(obstacle, 200'000, options + Words{"--stop-on-crash"}).outcome.status ==
           crash_saved;
  }

  Words seeded_with(const std::string& seed) const {
    return {"-i", write_file(folder / "seed", seed)};
  }

  TemporaryFolder folder;
  Words command;
  int campaigns = 0;
};

TEST_CASE("search: operands of comparisons are put in the input") {
  const auto [form, flags] = GENERATE(table<std::string, Words>(
      {{"clang", {}}, {"clang 19", {}}, {"gcc", {}}, {"harness", {"-fsanitize=address"}}}));
  Obstacles target(form, flags);
  for (const char* obstacle : {"integer", "big_endian", "cases", "memory", "string"}) {
    INFO(target.command.front() << " " << obstacle);
    CHECK(target.passes(obstacle));
  }
}

TEST_CASE("search: a flood of others' finds leaves time to mutate") {
  const TemporaryFolder folder;
  ijon::Campaign campaign({.command = {build_as(folder, "script.c", "stdin")},
                           .max_executions = 13'000,
                           .deterministic = true},
                          {}, {});
  Fuzzer fuzzer(campaign, 0, folder / "input");
  const std::atomic<bool> never = false;
  const auto picks = [&] { return campaign.take_checkpoint().summary.counters.coverage_picks; };
  while (picks() == 0) fuzzer.work({}, -1, never);
  for (int count = 0; count < 20'000; count++) campaign.offer({share(to_bytes("  "))});
  const std::uint64_t before = picks();
  while (!campaign.finished()) fuzzer.work({}, -1, never);
  CHECK(campaign.waiting_imports() > 0);
  CHECK(picks() > before);
}

TEST_CASE_METHOD(Obstacles, "search: a computed comparison is solved by descent") {
  CHECK(passes("computed"));
}

TEST_CASE_METHOD(Obstacles, "search: a dictionary supplies a token that nothing else shows") {
  const Path file = write_file(folder / "words.dict", "bad line\nname=\"to\\\"ken\\xfe\\x01\"\n");
  const Campaign campaign = face("token", 200'000, {"-x", file, "--stop-on-crash"});
  CHECK(campaign.outcome.status == crash_saved);
  CHECK(occurrences(campaign.outcome.errors, "words.dict:1:") == 1);
  CHECK_FALSE(passes("token"));
}

TEST_CASE_METHOD(Obstacles, "search: each power schedule makes progress") {
  for (const std::string_view schedule : power_schedule_names) {
    CAPTURE(schedule);
    const Campaign campaign = face("fourth_byte", 50'000, {"--schedule", std::string(schedule)});
    CHECK(campaign.inputs("queue").size() == 32);
  }
}

TEST_CASE_METHOD(Obstacles, "search: a kept input is trimmed to what earned its place") {
  const Words queue =
      face("fourth_byte", 50'000, seeded_with(std::string(200, 'a'))).inputs("queue");
  REQUIRE(queue.size() == 32);
  CHECK(queue[0].size() == 200);
  for (std::size_t id = 1; id < queue.size(); id++) CHECK(queue[id].size() <= 4);
}

TEST_CASE_METHOD(Obstacles, "search: the same seed yields the same corpus") {
  const auto corpus = [&](const char* seed) {
    const Campaign campaign = face("both_queues", 50'000, {"--seed", seed});
    return campaign.inputs("queue") + campaign.inputs("max");
  };
  const Words first = corpus("5");
  CHECK(first.size() > 16);
  CHECK(corpus("5") == first);
  CHECK(corpus("6") != first);
}

TEST_CASE_METHOD(Obstacles, "search: the max queue gets the share of picks that it is given") {
  const auto share = [&](const Words& options, const Environment& environment = {}) {
    const Campaign campaign = face("both_queues", 100'000, options, environment);
    const auto picks = static_cast<double>(campaign.number("max_picks"));
    return 100 * picks / (picks + static_cast<double>(campaign.number("coverage_picks")));
  };
  CHECK(share({"--max-queue-share", "0"}) == 0);
  CHECK(share({"--max-queue-share", "100"}) == 100);
  CHECK(std::abs(share({"--max-queue-share", "20"}) - 20) < 15);
  CHECK(std::abs(share({}, {{"IJON_SCHEDULE_MAXMAP", "20"}}) - 80) < 15);
  CHECK(share({"--max-queue-share", "0"}, {{"IJON_SCHEDULE_MAXMAP", "20"}}) == 0);
}

TEST_CASE_METHOD(Obstacles, "search: keys past the limit share slots, with one warning") {
  const Campaign few = face("slots", 50'000, {"--slots", "8"});
  CHECK(few.inputs("max").size() == 8);
  CHECK(occurrences(few.outcome.errors, place_of("obstacles.c", "has 256 keys")) == 1);
  CHECK(contains(few.outcome.errors, "--slots"));
  const Campaign enough = face("slots", 50'000);
  CHECK(enough.inputs("max").size() > 8);
  CHECK_FALSE(contains(enough.outcome.errors, "--slots"));
}

TEST_CASE_METHOD(Obstacles, "search: a tie in a slot goes to the shorter input") {
  const Words best = face("tie", 50'000, seeded_with(std::string(40, '\xff'))).inputs("max");
  REQUIRE(best.size() == 1);
  CHECK(best[0].size() == 3);
}

TEST_CASE_METHOD(Obstacles, "search: MAX_UNTIL takes no more turns once at its limit") {
  const Words options{"--max-queue-share", "50", "--max-len", "64"};
  const Campaign brief = face("until", 20'000, options);
  CHECK(brief.inputs("max").at(0).size() >= 20);
  CHECK(face("until", 100'000, options).number("max_picks") == brief.number("max_picks"));
  CHECK(face("endless", 100'000, options).number("max_picks") > brief.number("max_picks"));
}

TEST_CASE_METHOD(Obstacles, "search: a flooding site is named once, and the queue levels off") {
  const Campaign campaign = face("flood", 1'500'000);
  CHECK(occurrences(campaign.outcome.errors, place_of("obstacles.c", "/* floods */")) == 1);
  CHECK(campaign.number("corpus_count") < 30'000);
}

TEST_CASE_METHOD(Obstacles, "search: an honest log of 10000 values is left alone") {
  const Campaign campaign = face("board", 500'000, {"--max-len", "400"});
  CHECK_FALSE(contains(campaign.outcome.errors, "obstacles.c"));
  CHECK(campaign.number("corpus_count") > 5000);
}

TEST_CASE_METHOD(Obstacles, "search: values that flicker earn no place") {
  CHECK(face("flicker", 20'000, {"--real-world"}).inputs("queue") == Words{"a"});
}

TEST_CASE_METHOD(Obstacles, "search: an input that the harness rejects is not kept") {
  const Words queue = face("reject", 50'000).inputs("queue");
  CHECK(queue.size() == 8);
  for (const std::string& input : queue) CHECK(static_cast<std::uint8_t>(input.c_str()[0]) < 128);
}

TEST_CASE_METHOD(Obstacles, "search: exploring crashes keeps only inputs that crash") {
  const Words explore{"--explore-crashes"};
  const Words queue = face("crashes", 2000, explore + seeded_with("!a")).inputs("queue");
  CHECK(queue.size() > 2);
  for (const std::string& input : queue) CHECK(input.starts_with('!'));

  const Outcome refusal = face("crashes", 2000, explore + seeded_with("a")).outcome;
  CHECK(refusal.status == 1);
  CHECK(contains(refusal.errors, "needs a seed that crashes"));
}

TEST_CASE("search: a harness's own mutator and crossover make what ours cannot") {
  const std::string own = GENERATE("-DMUTATOR", "-DCROSSOVER", "-DNEITHER");
  CAPTURE(own);
  const TemporaryFolder folder;
  // Joined, they are the answer; a mutator has to find it with LLVMFuzzerMutate.
  for (const std::string seed : {"ab", "c"}) write_file(folder / "seeds" / seed, seed);
  const Campaign campaign =
      fuzz(folder / "out", {"-i", folder / "seeds", "--stop-on-crash", "--max-execs", "500000"},
           build_as(folder, "sealed.c", "harness", {own}));
  CHECK(campaign.outcome.status == (own == "-DNEITHER" ? 0 : crash_saved));
}

TEST_CASE("search: a mutator that crashes fails the campaign, and is no input's crash") {
  const TemporaryFolder folder;
  const Campaign campaign =
      fuzz(folder / "out", {"--max-execs", "2000"},
           build_as(folder, "sealed.c", "harness", {"-DMUTATOR"}), {{{"BROKEN", "1"}}});
  CHECK(campaign.outcome.status == 1);
  CHECK(
      contains(campaign.outcome.errors, "own mutator crashed or hung in LLVMFuzzerCustomMutator"));
  CHECK(campaign.inputs("crashes").empty());
}

}  // namespace
}  // namespace ijon::test
