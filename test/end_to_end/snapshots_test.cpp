// Prefix snapshots give the feedback of whole runs, and stay off where they could not.
#include <csignal>
#include "search/snapshots/auditor.h"
#include "support/random.h"
#include "test/end_to_end/probe.h"
#include "test/end_to_end/running_daemon.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

Path build_streams(const TemporaryFolder& folder, const Environment& environment = {},
                   const Words& flags = {}) {
  return compile(folder, target_source("streams.cpp"),
                 {"ijon-c++", Words{"-O1", "-pthread"} + flags, environment});
}

// What a script can do to one executor's snapshots.
struct Script {
  Script(const Path& program, const std::string& way, std::size_t memory_limit = 0)
      : probe({program}, {.command = {.environment = {{"WAY", way}, {"SCRIPT", "1"}}},
                          .memory_limit = memory_limit}) {}

  std::uint64_t whole(ByteView input) {
    return digest_of(probe.executor().run_alone(input, probe.limits));
  }

  std::uint64_t resumed(ByteView input, std::size_t cut) {
    Batch batch;
    batch.add(input);
    return digest_of(probe.executor().snapshots()->resume(batch, 0, {cut}, probe.limits).front());
  }

  std::size_t skipped() { return probe.executor().snapshots()->last_resumption().skipped; }

  Probe probe;
};

std::vector<pid_t> snapshots_below(pid_t starter) {
  std::vector<pid_t> stopped;
  for (const pid_t server : children_of(starter)) {
    for (const pid_t child : children_of(server)) {
      std::ifstream file{"/proc/" + std::to_string(child) + "/stat"};
      std::string line;
      if (std::getline(file, line) && contains(line, ") T ")) stopped.push_back(child);
    }
  }
  return stopped;
}

TEST_CASE("snapshots: a resumed run has exactly the feedback of a whole run") {
  const auto [environment, flags] = GENERATE(table<Environment, Words>({
      {{}, {}},
      {{}, {"-fsanitize=address"}},
      {{}, {"-m32"}},
      {{{"IJON_EDGES", "calls"}}, {}},
      {{{"IJON_CXX", "g++"}}, {}},
  }));
  const TemporaryFolder folder;
  const Path program = build_streams(folder, environment, flags);
  for (const char* way :
       {"getchar", "fread", "read", "read records", "cin", "cin unsynchronised"}) {
    Script script(program, way);
    Random random{7};
    Bytes input;
    int resumptions = 0;
    constexpr int rounds = 80;
    for (int round = 0; round < rounds; round++) {
      // Each input keeps some of the last, so snapshots come from snapshots. Some pass stdio's
      // buffer.
      const std::size_t kept = input.size() - random.mostly_small(input.size() + 1);
      input.resize(kept);
      for (std::size_t added = round == rounds / 2 ? 9000 : random.below(40); added > 0; added--) {
        const auto byte = static_cast<std::uint8_t>(random.next());
        input.push_back(byte % 16 == 11 && round % 8 != 1 ? 12 : byte);
      }
      CAPTURE(way, round, kept, input.size());
      const std::uint64_t resumed = script.resumed(input, kept);
      resumptions += script.skipped() > 0 ? 1 : 0;
      REQUIRE(resumed == script.whole(input));
    }
    CHECK(resumptions > rounds / 2);
  }
}

TEST_CASE("snapshots: they are bounded in number and memory, and may be killed") {
  const TemporaryFolder folder;
  const Path program = build_streams(folder);
  const Bytes input(300, 12);
  const auto take_many = [&](Script& script) {
    for (std::size_t cut = 1; cut <= 100; cut++) script.resumed(input, cut);
    script.whole(input);
    return snapshots_below(::getpid());
  };
  {
    Script script(program, "getchar", std::size_t{2} << 20);
    const std::size_t count = take_many(script).size();
    CHECK((count > 0 && count < IJON_MOST_SNAPSHOTS));
  }
  Script script(program, "getchar");
  const std::vector<pid_t> snapshots = take_many(script);
  CHECK(snapshots.size() == IJON_MOST_SNAPSHOTS);
  for (const pid_t snapshot : snapshots) ::kill(snapshot, SIGKILL);
  const std::uint64_t digest = script.resumed(input, 0);
  CHECK(script.skipped() == 0);
  CHECK(digest == script.whole(input));
}

struct Walking {
  Campaign walk(const std::string& way, int budget, const Words& options = {}) {
    output = folder / std::to_string(campaigns++);
    return fuzz(output, options + Words{"--max-execs", std::to_string(budget)}, {program},
                {{{"WAY", way}}});
  }

  nlohmann::json snapshots() const { return Control(output).status().at("snapshots"); }

  // The best value that is reported is that of the saved input, run alone.
  void check_best(const Campaign& campaign, const std::string& way) const {
    Probe probe({program}, with_variable("WAY", way));
    CHECK(probe(campaign.inputs("max").at(0)).slots["MAX"]["0"] ==
          Control(output).annotations().at(0).at("slots").at("0").dump());
  }

  TemporaryFolder folder;
  Path program = build_streams(folder);
  Path output;
  int campaigns = 0;
};

TEST_CASE_METHOD(Walking, "snapshots: a streaming program gets them, unless they are turned off") {
  const Campaign campaign = walk("getchar", 2500);
  CHECK(snapshots().at("in_use") == true);
  CHECK(snapshots().at("runs") > 250);
  CHECK(contains(campaign.outcome.errors, "snapshots make a run"));
  check_best(campaign, "getchar");
  const Campaign again = walk("getchar", 2500);
  CHECK(again.inputs("queue") == campaign.inputs("queue"));
  CHECK(again.inputs("max") == campaign.inputs("max"));

  walk("getchar", 2500, {"--no-snapshots"});
  CHECK(snapshots().at("in_use") == false);
  CHECK(snapshots().at("runs") == 0);
}

TEST_CASE_METHOD(Walking, "snapshots: each kind of program is fuzzed correctly") {
  const std::vector<std::pair<std::string, std::string>> ways = {
      {"getchar", ""},
      {"all first", ""},
      {"one read", "behaves differently"},
      {"messages", "behaves differently"},
      {"seek", "seeks"},
      {"size", "snapshots are off"},
      {"thread", "has threads"},
      {"process", "other processes"},
      {"blocked signals", "snapshots are off"},
  };
  for (const auto& [way, reason] : ways) {
    INFO(way);
    const Campaign campaign = walk(way, 60'000, {"--stop-on-crash"});
    INFO(campaign.outcome.errors);
    REQUIRE(campaign.outcome.status == crash_saved);
    CHECK(snapshots().at("in_use") == (way == "getchar"));
    CHECK(contains(campaign.outcome.errors, reason));
    for (const std::string& input : campaign.inputs("crashes")) {
      CHECK(run({program}, {{{"WAY", way}}, input}).signal == SIGABRT);
    }
    check_best(campaign, way);
  }
}

TEST_CASE_METHOD(Walking, "snapshots: they die with the daemon") {
  // A reused process stops too, and would pass for a snapshot.
  RunningDaemon daemon(folder / "out",
                       {"--always-fork", "--max-execs", "1000000000", "--", program},
                       {{{"WAY", "getchar"}}});
  REQUIRE(eventually([&] { return !snapshots_below(daemon.id()).empty(); }));
  daemon.order({"pause", "default"});
  const std::vector<pid_t> snapshots = snapshots_below(daemon.id());
  daemon.stop(SIGKILL);
  for (const pid_t snapshot : snapshots) {
    CHECK(eventually([&] {
      std::string line;
      std::getline(std::ifstream{"/proc/" + std::to_string(snapshot) + "/stat"}, line);
      return line.empty() || contains(line, ") Z ");
    }));
  }
}

}  // namespace
}  // namespace ijon::test
