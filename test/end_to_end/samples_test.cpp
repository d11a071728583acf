// Each sample is solved within a budget, within which it stays unsolved without its annotation.
#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

Path build_sample(const TemporaryFolder& folder, const std::string& sample, const Words& flags,
                  const std::string& name = "target") {
  return compile(folder, source_root() / "samples" / sample / (sample + ".c"),
                 {.flags = Words{"-O2", "-Wall", "-Wextra", "-Werror"} + flags, .name = name});
}

Words until_solved(int budget) {
  return {"--stop-on-crash", "--max-execs", std::to_string(budget)};
}

// Returns what the program prints for the solution.
std::string solve(const Words& program, int budget, const Words& replay_flags = {}) {
  const TemporaryFolder folder;
  const Campaign campaign = fuzz(folder / "out", until_solved(budget), program);
  REQUIRE(campaign.outcome.status == crash_saved);
  const Outcome replay = run(program + replay_flags, {.input = campaign.inputs("crashes").at(0)});
  CHECK(replay.signal == SIGABRT);
  return replay.output;
}

void check_unsolved(const Words& program, int budget) {
  const TemporaryFolder folder;
  const Campaign campaign =
      fuzz(folder / "out", until_solved(budget) + Words{"--no-annotations"}, program);
  CHECK(campaign.outcome.status == 0);
  CHECK(campaign.number("execs_done") >= static_cast<std::uint64_t>(budget));
}

TEST_CASE("samples: maze") {
  const TemporaryFolder folder;
  const Words maze{build_sample(folder, "maze", {})};
  constexpr int budget = 1'000'000;
  CHECK(contains(solve(maze, budget, {"--draw"}), "#..."));
  check_unsolved(maze, budget);
  for (const Words& form : std::vector<Words>{{"--small"}, {"--easy"}, {"--small", "--easy"}}) {
    CAPTURE(form);
    CHECK(contains(solve(maze + form, budget), "Out in"));
  }
}

TEST_CASE("samples: scroller") {
  const TemporaryFolder folder;
  const Words scroller{build_sample(folder, "scroller", {})};
  constexpr int budget = 10'000;
  // Most seeds need half of the budget, and a few need several times as much.
  CHECK(contains(solve(scroller, 5 * budget, {"--draw"}), "The flag"));
  check_unsolved(scroller, budget);
}

TEST_CASE("samples: protocol") {
  const TemporaryFolder folder;
  const Words protocol{build_sample(folder, "protocol", {"-fsanitize=fuzzer"})};
  constexpr int budget = 2'000'000;
  CHECK(contains(solve(protocol, budget), "Installed"));
  check_unsolved(protocol, budget);
}

TEST_CASE("samples: lookup") {
  const TemporaryFolder folder;
  const Words lookup{build_sample(folder, "lookup", {"-fsanitize=fuzzer"})};
  constexpr int budget = 2'000'000;
  CHECK(contains(solve(lookup, budget), "console is open"));
  check_unsolved(lookup, budget);
}

TEST_CASE("samples: length") {
  const TemporaryFolder folder;
  const Words length{build_sample(folder, "length", {"-fsanitize=fuzzer"})};
  constexpr int budget = 100'000;
  solve(length, budget);
  check_unsolved(length, budget);
}

TEST_CASE("samples: checksum") {
  const TemporaryFolder folder;
  const Path checked = build_sample(folder, "checksum", {});
  const Words patched{build_sample(folder, "checksum", {"-DSKIP_CHECK"}, "patched"), "@@"};
  const Campaign search = fuzz(folder / "search", until_solved(50'000), patched);
  REQUIRE(search.outcome.status == crash_saved);

  const auto repairs = [&](const char* output, const Words& options) {
    const Campaign repair =
        fuzz(folder / output,
             Words{"--explore-crashes", "-i", search.folder / "crashes", "--max-execs", "50000"} +
                 options,
             patched);
    REQUIRE(repair.outcome.status == 0);
    const auto inputs = list_folder(repair.folder / "queue");
    return std::any_of(inputs.begin(), inputs.end(),
                       [&](const Path& input) { return run({checked, input}).signal == SIGABRT; });
  };
  CHECK(repairs("annotated", {}));
  CHECK_FALSE(repairs("control", {"--no-annotations"}));
}

TEST_CASE("samples: each config is valid") {
  const std::string sample =
      GENERATE("checksum", "length", "lookup", "maze", "protocol", "scroller");
  const TemporaryFolder folder;
  std::filesystem::copy(source_root() / "samples" / sample / "ijon.toml", folder.path());
  std::filesystem::copy_file("/bin/true",
                             folder / (sample == "checksum" ? "checksum-patched" : sample));
  CHECK(run({"ijond", folder / "ijon.toml", "--check"}).status == 0);
}

}  // namespace
}  // namespace ijon::test
