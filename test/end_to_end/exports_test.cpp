// What we write for other tools: lcov's tracefile, and AFL++'s queue and statistics.
#include "test/end_to_end/probe.h"
#include "test/end_to_end/running_daemon.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

Stats stats_of(const std::string& body) {
  const TemporaryFolder folder;
  const Path program = compile_text(folder, R"(
    #include <stdint.h>
    #include <stdlib.h>
    static volatile unsigned sum, calls;
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      for (size_t at = 0; at < size && at < 4; at++) sum += data[at] == "deep"[at] ? 1 : 0;
      if (size > 1 && data[0] == 'x' && data[1] == 'y') sum++;
      )" + body + "return 0; }",
                                    {.flags = {"-fsanitize=fuzzer"}});
  return fuzz(folder / "out", {"--max-execs", "20000"}, {program}).stats;
}

TEST_CASE("exports: genhtml reads the lines that the inputs reach") {
  const TemporaryFolder folder;
  write_file(folder / "seeds/seed", "a");
  fuzz(folder / "out", {"-i", folder / "seeds", "--max-execs", "1"},
       {compile(folder, target_source("hosted.c"))});
  const Outcome outcome = run_checked({"ijonctl", "-o", folder / "out", "coverage", "default",
                                       "--lcov", folder / "lines.info", "--json"});
  const nlohmann::json totals = nlohmann::json::parse(outcome.output);
  const std::string tracefile = read_file(folder / "lines.info");
  const auto line_of = [](const std::string& text) {
    const std::string place = place_of("hosted.c", text);
    const std::size_t start = place.find(':') + 1;
    return "\nDA:" + place.substr(start, place.size() - start - 1);
  };
  CHECK(contains(tracefile, line_of("judge(input, fread") + ",1\n"));
  CHECK(contains(tracefile, line_of("execv(") + ",0\n"));
  CHECK(contains(tracefile, "FNDA:1,judge\n"));
  CHECK(contains(tracefile, "FNDA:0,open_input\n"));
  CHECK(totals.at("files") == 1);
  const Outcome pages = run_checked({"genhtml", "-o", folder / "html", folder / "lines.info"});
  CHECK(contains(pages.output, "(" + totals.at("lines_reached").dump() + " of " +
                                   totals.at("lines").dump() + " lines)"));
}

TEST_CASE("exports: the real afl-fuzz imports a best input that our queue lacks") {
  const TemporaryFolder folder;
  const Path ours = compile_text(folder, R"(
    #include <ijon.h>
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) { IJON_MAX(size); return 0; })",
                                 {.flags = {"-fsanitize=fuzzer"}});
  const Path theirs = compile_text(folder, R"(
    #include <unistd.h>
    int main(void) {
      char input[999];
      if (read(0, input, sizeof input) == 700) write(1, "", 0);
    })",
                                   {.compiler = "afl-clang-fast", .name = "theirs"});
  const Campaign campaign =
      fuzz(folder / "out", {"--max-len", "700", "--max-execs", "20000"}, {ours});
  const std::string best = campaign.inputs("max").at(0);
  REQUIRE(best.size() == 700);
  REQUIRE_FALSE(holds_input(campaign.folder / "queue", best));
  write_file(folder / "seeds/seed", "a");
  run_checked({"afl-fuzz", "-M", "afl", "-i", folder / "seeds", "-o", folder / "out", "-s", "1",
               "-E", "50", "-t", "1000", "--", theirs},
              {.environment = {{"AFL_IMPORT_FIRST", "1"},
                               {"AFL_NO_UI", "1"},
                               {"AFL_NO_AFFINITY", "1"},
                               {"AFL_SKIP_CPUFREQ", "1"},
                               {"AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES", "1"}}});
  CHECK(holds_input(folder / "out/afl/queue", best));

  const Stats afl = read_stats(folder / "out/afl/fuzzer_stats");
  CHECK(afl.contains("stability"));
  for (const auto& [key, value] : afl) {
    CAPTURE(key);
    CHECK(campaign.stats.contains(key));
  }
}

TEST_CASE("exports: fuzzer_stats tells a stable target from one that is not") {
  const Stats stable = stats_of("");
  CHECK(stable.at("stability") == "100.00%");
  CHECK(stable.at("corpus_variable") == "0");
  const Stats varying = stats_of("if (++calls % 3 == 0) sum++; else sum--;");
  CHECK(varying.at("var_byte_count") == "2");
  CHECK(std::stod(varying.at("stability")) ==
        Approx(100 - 200 / std::stod(varying.at("edges_found"))).margin(0.01));
  CHECK(varying.at("corpus_variable") != "0");
}

TEST_CASE("exports: fuzzer_stats describes the queue and the runs, also after a restart") {
  const TemporaryFolder folder;
  const Path program = harness(folder, "tally.c");
  write_file(folder / "seeds/a", "a");
  write_file(folder / "seeds/crash", "crash");
  const Words options{"-i", folder / "seeds", "--max-execs", "3000"};
  for (int start = 0; start < 2; start++) {
    const Campaign campaign = fuzz(folder / "out", options, {program});
    std::size_t bytes = 0;
    for (const std::string& input : campaign.inputs("queue")) bytes += input.size();
    CHECK(campaign.number("testcache_size") == bytes);
    CHECK(campaign.number("corpus_found") == campaign.number("corpus_count") - 1);
    CHECK(campaign.number("max_depth") > 1);
    CHECK(campaign.number("execs_since_crash") < campaign.number("execs_done"));
    CHECK(campaign.number("execs_since_crash") + 10 > campaign.number("execs_done"));
    CHECK(campaign.number("peak_rss_mb") > 0);
    CHECK(campaign.stats.at("target_mode") == "persistent shmem_testcase");
  }
}

}  // namespace
}  // namespace ijon::test
