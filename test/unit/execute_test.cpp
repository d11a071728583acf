// The parts of execute/ that need no instrumented target.
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include <csignal>
#include "execute/batch.h"
#include "execute/decode.h"
#include "execute/errors.h"
#include "execute/launcher.h"
#include "execute/watchdog.h"
#include "test/support/catch.h"
#include "test/support/files.h"

namespace ijon {
namespace {

using namespace std::chrono_literals;

TEST_CASE("results are cut from their lists, and share the batch's time") {
  const std::array<std::uint32_t, 3> edges{};
  const std::array<ijon_record, 2> records{};
  std::vector<ijon_result> results = {
      {.ticks = 10, .edge_end = 2, .flags = IJON_RESULT_FIRST},
      {.ticks = 30, .edge_end = 2, .record_end = 2, .flags = IJON_RESULT_REJECTED},
      {.ticks = 20, .edge_end = 3, .record_end = 2, .status = SIGSEGV, .fault = 9},
      {.ticks = 20, .edge_end = 3, .record_end = 2, .status = SIGKILL},
      {.ticks = 20, .edge_end = 3, .record_end = 2, .status = W_EXITCODE(4, 0)}};
  std::vector<Run> runs;
  REQUIRE(decode_results(results, {edges, records}, 200, runs));
  REQUIRE(runs.size() == 5);
  CHECK((runs[0].edges.size() == 2 && runs[0].records.empty() && runs[0].first_in_process));
  CHECK((runs[1].edges.empty() && runs[1].records.size() == 2 && runs[1].rejected));
  CHECK(runs[1].nanoseconds == 60);
  CHECK(runs[2].edges.data() == &edges[2]);
  CHECK((runs[2].outcome == Outcome::crash && runs[2].signal == SIGSEGV && runs[2].fault == 9));
  CHECK(runs[3].outcome == Outcome::out_of_memory);
  CHECK((runs[4].outcome == Outcome::ok && runs[4].exit_status == 4));

  SECTION("an end past its list") { results[4].edge_end = 4; }
  SECTION("an end before the last") { results[4].record_end = 1; }
  SECTION("an end in a list that has no memory") { results[4].comparison_end = 1; }
  CHECK_FALSE(decode_results(results, {edges, records}, 200, runs));
  CHECK(runs.empty());
}

TEST_CASE("a site is taken only if its id vouches for it") {
  std::array<char, 8> names = {'a', '.', 'c'};
  const std::uint64_t id = ijon_hash_bytes(ijon_tag(12, IJON_KIND_MAX, 0), "a.c", 4);
  std::vector<ijon_site> table = {{}, {.id = id, .line = 12, .kind = IJON_KIND_MAX}};
  std::vector<Site> sites;
  REQUIRE(decode_sites(table, names, sites));
  CHECK(sites.at(1).place() == "a.c:12");
  CHECK(sites[1].kind_name() == "MAX");

  SECTION("a known one changes") { table[1].id++; }
  SECTION("a known one goes") { table.pop_back(); }
  SECTION("a new one") {
    sites.clear();
    SECTION("with another line") { table[1].line++; }
    SECTION("with no such kind") { table[1].kind = IJON_KIND_COUNT; }
    SECTION("with its name outside") { table[1].file = 8; }
    SECTION("with an endless name") { names.fill('a'); }
  }
  CHECK_FALSE(decode_sites(table, names, sites));
}

TEST_CASE("modules must lie in order, within the limit, and stay as they were") {
  std::vector<ijon_module> table = {{.id = 1, .first_edge = 4096, .edge_count = 10, .path = "/a"}};
  std::vector<Module> modules;
  REQUIRE(decode_modules(table, modules));
  CHECK(modules.at(0).path == "/a");
  SECTION("overlap") { table.push_back({.id = 2, .first_edge = 4100}); }
  SECTION("limit") { table.push_back({.id = 2, .first_edge = 8192, .edge_count = -1U}); }
  SECTION("kind") { table.push_back({.id = 2, .kind = IJON_MODULE_HINTS + 1, .first_edge = 8192}); }
  SECTION("change") { table[0].edge_count++; }
  SECTION("loss") { table.clear(); }
  CHECK_FALSE(decode_modules(table, modules));
}

struct Watched {
  std::atomic<bool> interrupt = false;
  RunLimits limits{.timeout = 100ms, .interrupt = &interrupt};
  Clock::time_point start;
  Watchdog watchdog{limits, 1000, start};

  bool kills(std::chrono::milliseconds time, std::uint32_t run, Vitals child = {},
             ijon_phase phase = IJON_PHASE_RUNNING) {
    return watchdog.look(run, phase, child, start + time) == SIGKILL;
  }
  [[nodiscard]] Outcome verdict(std::size_t run, Outcome outcome = Outcome::lost) const {
    std::vector<Run> runs(run + 1,
                          {.outcome = outcome, .signal = outcome == Outcome::lost ? SIGKILL : 0});
    watchdog.explain(runs);
    return runs[run].outcome;
  }
};

TEST_CASE_METHOD(Watched, "the watchdog times each input, not the batch") {
  CHECK_FALSE(kills(90ms, 0));
  CHECK_FALSE(kills(180ms, 1));
  CHECK_FALSE(kills(270ms, 1));
  CHECK_FALSE(watchdog.wants_stop(start + 270ms));
  CHECK(kills(280ms, 1));
  CHECK(watchdog.wants_stop(start + 280ms));
  CHECK(verdict(1) == Outcome::hang);
  // It may have ended by itself at the last moment.
  CHECK(verdict(1, Outcome::crash) == Outcome::crash);
  CHECK_FALSE(watchdog.has_given_up(start + 300ms));
  CHECK(watchdog.has_given_up(start + 60s));
}

TEST_CASE_METHOD(Watched, "the watchdog takes neither a slow core dump nor a start for a hang") {
  CHECK_FALSE(kills(0ms, 0, {}, IJON_PHASE_STARTING));
  CHECK_FALSE(kills(2s, 0, {}, IJON_PHASE_STARTING));
  for (auto time = 3s; time < 60s; time++) {
    REQUIRE_FALSE(kills(time, 0, {.is_dumping_core = true}));
    REQUIRE_FALSE(watchdog.has_given_up(start + time));
  }
  CHECK(verdict(0) == Outcome::lost);
}

TEST_CASE_METHOD(Watched, "the watchdog blames an input for its memory, but not for an interrupt") {
  CHECK_FALSE(kills(1ms, 0, {.peak_bytes = 1000}));
  CHECK(kills(2ms, 0, {.peak_bytes = 1001}));
  CHECK(verdict(0) == Outcome::out_of_memory);
  limits.timeout = 60s;
  CHECK_FALSE(kills(3ms, 1));
  interrupt = true;
  CHECK(kills(5s, 1));
  CHECK_FALSE(watchdog.has_given_up(start + 5s));
  CHECK(verdict(1) == Outcome::lost);
}

TEST_CASE("a reported process is killed only if it is the named parent's child") {
  Process process({.program = "/bin/sleep", .arguments = {"sleep", "60"}});
  const ReportedChild stranger(process.id(), process.id());
  CHECK_FALSE(stranger.vitals());
  stranger.kill();
  CHECK_FALSE(process.wait(20ms));
  const ReportedChild own(process.id(), ::getpid());
  CHECK(own.vitals());
  own.kill();
  CHECK(describe_status(process.wait(60s).value()) == "signal SIGKILL");
}

TEST_CASE("a launcher gives a process its input, variables and folder, and keeps its errors") {
  const test::TemporaryFolder folder;
  test::write_file(folder / "here", "-");
  Launcher launcher({{"sh", "-c", "cat - here >&2; printf %s $NAME$IJON_SEGMENT >&2; exit 3"},
                     {{"NAME", "value"}},
                     folder.path()},
                    folder / "input", false);
  launcher.delivery().deliver(as_bytes("a longer input"));
  launcher.delivery().deliver(as_bytes("input"));
  CHECK(describe_status(launcher.start("/segment", true)->wait(60s).value()) == "exit status 3");
  CHECK(launcher.take_errors() == "input-value/segment");
  CHECK(launcher.take_errors().empty());
}

TEST_CASE("a launcher refuses a program that is missing, not executable or rebuilt") {
  const test::TemporaryFolder folder;
  const Command command{{"./program"}, {}, folder.path()};
  CHECK_THROWS_AS(find_program(command), TargetUnusable);
  const test::Path file = test::write_file(folder / "program", "#!/bin/sh\n");
  CHECK_THROWS_AS(find_program(command), TargetUnusable);
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
  Launcher launcher(command, folder / "input", false);
  CHECK(launcher.program() == file);
  test::write_file(file, "#!/bin/sh\nexit\n");
  CHECK_THROWS_AS(launcher.start("", false), TargetChanged);
}

TEST_CASE("execute: a batch puts a tail after each input from some point on") {
  Batch batch;
  for (const char* input : {"one", "", "three"}) batch.add(as_bytes(input));
  batch.append_to_each(as_bytes("+-"), 1);
  CHECK(as_text(batch[0]) == "one");
  CHECK(as_text(batch[1]) == "+-");
  CHECK(as_text(batch[2]) == "three+-");
}

}  // namespace
}  // namespace ijon
