#include <sstream>

#include "control/display.h"
#include "service/checkpoint_writer.h"
#include "service/group.h"
#include "service/mutes.h"
#include "service/sync_folder.h"
#include "store/seeds.h"
#include "support/error.h"
#include "support/text.h"
#include "test/support/catch.h"
#include "test/support/files.h"
#include "workers/cpu_claim.h"
#include "workers/fair_share.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;
using Claim = FairShare::Claim;

SharedBytes input(std::string_view text) { return share(to_bytes(text)); }

Texts texts(const std::vector<Import>& imports) {
  Texts contents;
  for (const Import& input : imports) contents.emplace_back(as_text(*input.bytes));
  return contents;
}

void ignore(const std::string& /*warning*/) {}

// One worker on a made-up clock.
struct Simulation {
  FairShare shares;
  Instant now = Instant{} + std::chrono::hours{1};
  std::map<const Claim*, int> turns;

  void run(int slices, Claim* finder = nullptr) {
    turns.clear();
    Claim* claim = nullptr;
    for (int slice = 0; slice < slices; ++slice) {
      if (finder != nullptr) finder->last_find = now;
      claim = shares.pick(now, claim);
      now += FairShare::slice;
      FairShare::settle(*claim, FairShare::slice, now);
      ++turns[claim];
    }
  }
};

}  // namespace

TEST_CASE("a packed queue of format 1 gives its inputs as seeds, and once each to a sync") {
  using namespace std::string_literals;
  const test::TemporaryFolder folder;
  const auto ignore = [](const std::string&) {};
  const auto texts = [](const std::vector<Import>& imports) {
    std::string all;
    for (const Import& each : imports) all += std::string(as_text(*each.bytes)) + ";";
    return all;
  };
  const std::string first = "\0\0\0\0\0\0\0\0\0\0\0\0\5\0\0\0house"s;
  const std::string second = "\1\0\0\0\2\0\0\0\1\0\0\0\1\0\0\0p"s;
  test::write_file(folder / "other/queue/id:000000", "file");
  test::write_file(folder / "other/queue.packed", first);
  SyncFolder sync(folder / "other", folder / "out", 100, ignore);
  CHECK(texts(sync.take(right_now())) == "file;house;");
  test::write_file(folder / "other/queue.packed", first + second);
  CHECK(texts(sync.take(after(right_now(), Seconds{60}))) == "hope;");
  CHECK(texts(read_seeds(folder / "other", 100, ignore, folder / "out")) == "file;house;hope;");
}

TEST_CASE("workers are shared by weight, and even the lightest target has turns") {
  Simulation simulation;
  const Claim& heavy = simulation.shares.add(3, simulation.now);
  const Claim& light = simulation.shares.add(1, simulation.now);
  const Claim& feather = simulation.shares.add(0.001, simulation.now);
  simulation.run(1000);
  CHECK(std::abs(simulation.turns[&heavy] - 3 * simulation.turns[&light]) < 20);
  CHECK(simulation.turns[&feather] >= 10);
}

TEST_CASE("a target that finds gets twice the turns, and one that was away has saved up none") {
  Simulation simulation;
  Claim& finder = simulation.shares.add(1, simulation.now);
  Claim& stuck = simulation.shares.add(1, simulation.now);
  stuck.ready = false;
  simulation.run(10000, &finder);
  CHECK(simulation.turns[&stuck] == 0);
  stuck.ready = true;
  simulation.run(300, &finder);
  CHECK(std::abs(simulation.turns[&stuck] - 100) < 5);
}

TEST_CASE("two workers on two targets start no third fuzzer") {
  FairShare shares;
  Instant now;
  shares.add(1, now);
  shares.add(1, now);
  std::vector<Claim*> held(2);
  for (std::size_t turn = 0; turn < 1000; ++turn) {
    Claim*& claim = held[turn % 2];
    if (claim != nullptr) claim->needs_new_fuzzer = false;
    claim = shares.pick(now += FairShare::slice / 2, claim);
    REQUIRE_FALSE(claim->needs_new_fuzzer);
    claim->needs_new_fuzzer = true;
  }
}

TEST_CASE("a CPU is claimed once, and is free again afterwards") {
  const std::vector<int> cpus = {1000000 + ::getpid()};  // no real daemon wants this one
  {
    const CpuClaim first{cpus};
    CHECK(first.cpu() == cpus[0]);
    CHECK(CpuClaim{cpus}.cpu() == -1);
  }
  CHECK(CpuClaim{cpus}.cpu() == cpus[0]);
}

TEST_CASE("a group hands on each find once, and of a slot only the latest") {
  Group group;
  Group::Cursor first = 0;
  Group::Cursor second = 0;
  group.publish("first", input("x"));
  group.publish("first", BestInput{"slot", input("good")});
  group.publish("first", BestInput{"slot", input("better")});
  CHECK(texts(group.read("second", second, 1)) == Texts{"x"});
  CHECK(texts(group.read("second", second, 9)) == Texts{"better"});
  group.publish("second", input("x"));
  CHECK(group.read("first", first, 9).empty());
  CHECK(group.read("second", second, 9).empty());
}

TEST_CASE("seeds come sorted and cut, past a circle of links and a broken one") {
  const test::TemporaryFolder folder;
  for (const char* name : {"c", "a", "b/deep", ".git/config"})
    test::write_file(folder / name, name);
  fs::create_directory_symlink(folder.path(), folder / "b/up");
  fs::create_symlink("absent", folder / "broken");
  Texts warnings;
  const auto warn = [&](const std::string& text) { warnings.push_back(text); };
  CHECK(texts(read_seeds(folder.path(), 3, warn)) == Texts{"a", "b/d", "c"});
  CHECK(warnings.size() == 2);
}

TEST_CASE("sync imports a file once, and again when it has grown") {
  const test::TemporaryFolder folder;
  SyncFolder source{folder.path(), "/absent", 100, ignore};
  Instant now;
  const auto take = [&] { return texts(source.take(now += std::chrono::minutes{1})); };
  test::write_file(folder / "one", "half");
  test::write_file(folder / ".draft", "hidden");
  CHECK(take() == Texts{"half"});
  CHECK(take().empty());
  test::write_file(folder / "one", "half and half");
  CHECK(take() == Texts{"half and half"});
}

TEST_CASE("sync on our own output folder reads only the queues of other fuzzers") {
  const test::TemporaryFolder folder;
  for (const char* name : {"ijon.format", "ours/state.json", "ours/queue/id:000000",
                           "afl/queue/id:000000", "afl/fuzzer_stats", "afl/queue/.state/x"}) {
    test::write_file(folder / name, name);
  }
  CHECK(texts(SyncFolder{folder.path(), folder.path(), 100, ignore}.take({})) ==
        Texts{"afl/queue/id:000000"});
}

TEST_CASE("a checkpoint that cannot be written is kept, and is not reported before it is") {
  const test::TemporaryFolder scratch;
  const TargetFolder folder{scratch.path()};
  int faults_reported = 0;
  std::string log;
  CheckpointWriter checkpoint_writer{
      folder,
      {},
      nullptr,
      {[&](const std::string& text) { log += text; }, [&](const auto&) { ++faults_reported; }}};
  Checkpoint checkpoint{.faults = {{Outcome::crash, 6, input("crash")}},
                        .queue = {{0, input("find")}}};
  const auto take = [&] { return std::exchange(checkpoint, {}); };

  fs::create_symlink("/dev/full", scratch / ".draft");
  CHECK_FALSE(checkpoint_writer.save(take, {}));
  CHECK(test::contains(checkpoint_writer.trouble(), "No space left on device"));
  CHECK(faults_reported == 0);
  CHECK(test::contains(log, "an unsaved crash, for `xxd -r -p`: 6372617368"));
  fs::remove(scratch / "queue");
  CHECK_FALSE(checkpoint_writer.save(take, {}));
  CHECK(checkpoint_writer.record().summary.queue == 0);
  fs::create_directory(scratch / "queue");
  CHECK(checkpoint_writer.save(take, {}));
  CHECK(faults_reported == 1);
  CHECK(folder.record()->crashes == 1);
  CHECK(folder.record()->summary.queue == 1);
  CHECK(folder.history().size() == 1);
}

TEST_CASE("a record written during replay keeps what was known before it") {
  const test::TemporaryFolder scratch;
  const TargetFolder folder{scratch.path()};
  const TargetRecord before{.summary = {.edges = 9, .sites = {{.file = "a.c", .finds = 4}}}};
  CheckpointWriter checkpoint_writer{folder, before, nullptr, {ignore, {}}};
  checkpoint_writer.save([] { return Checkpoint{.summary = {.edges = 1, .replay_left = 5}}; }, {});
  const Summary saved = folder.record()->summary;
  CHECK(saved.edges == 9);
  CHECK(saved.sites.at(0).finds == 4);
  CHECK(saved.replay_left == 5);
}

TEST_CASE("a mute names its site by any end of the path") {
  const std::vector<SiteSummary> sites = {{"../src/maze.c", 7}, {"amaze.c", 7}};
  std::vector<Mute> mutes;
  set_muted(mutes, sites, "maze.c:7", true);
  set_muted(mutes, sites, "./src/maze.c:7", true);
  CHECK(mutes == std::vector<Mute>{{"../src/maze.c", 7}});
  set_muted(mutes, {}, "/home/me/src/maze.c:7", false);
  CHECK(mutes.empty());
  CHECK_THROWS_AS(set_muted(mutes, sites, "maze.c:8", true), Failure);
  CHECK_THROWS_AS(set_muted(mutes, sites, "7", true), UsageError);
}

TEST_CASE("the panel fits its screen and holds only text, whatever the records hold") {
  TargetRecord record{.name = std::string(100, 'n'), .trouble = "\x1b[2J" + std::string(200, 't')};
  record.summary.counters.executions = record.summary.edges = record.crashes = UINT64_MAX;
  record.summary.sites.assign(
      30, {"日本語のとても長いファイル名\x1b.c", 4000000000, "STACK_MAX", 0, {{"0", "-1e+300"}}});
  const std::size_t targets = GENERATE(0, 1, 3, 20, 21, 50);
  const std::string panel = status_panel({targets, record}, "title\a", {.rows = 24}, 0);
  CHECK(printable_lines(panel) == panel);
  CHECK(std::count(panel.begin(), panel.end(), '\n') < 24);
  std::istringstream lines{panel};
  for (std::string line; std::getline(lines, line);) CHECK(columns(line) < 80);
}

TEST_CASE("the status says when no annotation has run") {
  TargetRecord record{.name = "plain"};
  record.summary.counters.executions = 5;
  for (const std::string& text : {status_panel({record}, "", {}, 0), status_line(record),
                                  annotation_listing(record, {}, 0)}) {
    CHECK(test::contains(text, "no annotation has run"));
  }
}

}  // namespace ijon
