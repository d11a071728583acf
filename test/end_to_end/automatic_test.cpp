// Automatic annotations, on programs whose own are compiled out.
#include <algorithm>
#include "test/end_to_end/running_daemon.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

using nlohmann::json;

constexpr int crash_saved = 3;

Path puzzle(const TemporaryFolder& folder, const std::string& name) {
  return compile(folder, source_root() / "test/bench/puzzles" / (name + ".c"),
                 {.flags = {"-O2", "-DIJON_OFF", "-fsanitize=fuzzer"}});
}

json listing_of(const Path& output) {
  return json::parse(
      run_checked({"ijonctl", "-o", output, "annotations", "default", "--json"}).output);
}

// The lines to paste of the automatic annotations that are kept, or of all.
std::string lines_in(const json& listing, bool only_kept) {
  std::string lines;
  for (const json& annotation : listing.at("automatic")) {
    if (!only_kept || annotation.at("kept"))
      lines += annotation.at("annotation").get<std::string>() + "\n";
  }
  return lines;
}

TEST_CASE("automatic: a puzzle is solved, and is not with --no-auto") {
  const auto [name, budget, line] = GENERATE(table<std::string, int, std::string>({
      {"maze", 1'000'000, "IJON_SET(x, y);"},
      {"automaton", 1'000'000, "(state"},
      {"runner", 300'000, "player.x);"},
  }));
  CAPTURE(name);
  const TemporaryFolder folder;
  const Words program{puzzle(folder, name)};
  const Words options{"--stop-on-crash", "--max-len", "4096", "--max-execs",
                      std::to_string(budget)};
  CHECK(fuzz_with_auto(folder / "out", options, program).outcome.status == crash_saved);
  const json listing = listing_of(folder / "out");
  CHECK(listing.at("annotations").empty());
  CHECK(contains(lines_in(listing, false), line));

  CHECK(fuzz_with_auto(folder / "control", options + Words{"--no-auto"}, program).outcome.status ==
        0);
  CHECK(listing_of(folder / "control").at("automatic").empty());
}

TEST_CASE("automatic: a condition of several parts is approached part by part") {
  const TemporaryFolder folder;
  const Words program{compile_text(folder, R"(#include <stdint.h>
#include <stdlib.h>
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  int ups = 0, downs = 0, sides = 0;
  for (size_t at = 0; at < size; at++) {
    const unsigned move = (data[at] * 37 + at * at) % 16;
    ups += move == 0, downs += move == 1, sides += move == 2;
  }
  if ((ups == 23) & (downs == 17) & (sides == 29)) abort();
  return 0;
})",
                                   {.flags = {"-O1", "-fsanitize=fuzzer"}})};
  // The edits of records often get there by themselves, and on some seeds havoc does.
  const Words options{"--stop-on-crash", "--max-len", "256",    "--max-execs",
                      "300000",          "--without", "records"};
  CHECK(std::ranges::any_of(Words{"4", "5", "6", "7", "8", "9"}, [&](const std::string& seed) {
    const Words seeded = options + Words{"--seed", seed};
    CHECK(fuzz_with_auto(folder / seed, seeded, program).outcome.status == crash_saved);
    return contains(lines_in(listing_of(folder / seed), true), "IJON_GAP(downs, ==, 17)") &&
           fuzz(folder / ("control" + seed), seeded, program).outcome.status == 0;
  }));
}

TEST_CASE("automatic: a seeded run repeats, and what it kept lasts through a restart") {
  const TemporaryFolder folder;
  const Words maze{puzzle(folder, "maze")};
  const Words options{"--max-len", "4096", "--max-execs", "700000"};
  const Campaign first = fuzz_with_auto(folder / "first", options, maze);
  const Campaign second = fuzz_with_auto(folder / "second", options, maze);
  CHECK(first.inputs("queue") == second.inputs("queue"));
  CHECK(first.inputs("crashes") == second.inputs("crashes"));
  const std::string kept = lines_in(listing_of(folder / "first"), true);
  REQUIRE(contains(kept, "IJON_SET(x, y);"));

  // --no-auto rests them, and does not forget them.
  fuzz_with_auto(folder / "first", {"--no-auto", "--max-execs", "1"}, maze);
  CHECK(listing_of(folder / "first").at("automatic").empty());
  fuzz_with_auto(folder / "first", {"--max-execs", "1"}, maze);
  CHECK(lines_in(listing_of(folder / "first"), true) == kept);

  run_checked({"ijonctl", "-o", folder / "first", "report", folder / "report.html"});
  CHECK(contains(read_file(folder / "report.html"), "<code>IJON_SET(x, y);</code>"));
}

TEST_CASE("automatic: trials that lead nowhere leave nothing in the folder") {
  const TemporaryFolder folder;
  const Words program{harness(folder, "probed.c")};
  const Words options{"--max-len", "6", "--max-execs", "1000000"};
  const Campaign tried = fuzz_with_auto(folder / "out", options, program);
  const json listing = listing_of(folder / "out");
  CHECK(!lines_in(listing, false).empty());
  CHECK(lines_in(listing, true).empty());
  CHECK(tried.inputs("max").empty());
  CHECK(tried.inputs("queue").size() < 20);
  CHECK(tried.number("corpus_count") == tried.inputs("queue").size());
}

}  // namespace
}  // namespace ijon::test
