// libFuzzer and ijon run the same harnesses, those of targets/differential.c. ijon must report
// every fault that libFuzzer does, and none in a correct harness.
#include <sstream>

#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

void compare_under(const std::string& sanitizer, int least_faults) {
  const TemporaryFolder folder;
  const Words flags{"-O1", "-g", "-w", "-fno-sanitize-recover=all",
                    "-fsanitize=fuzzer" + sanitizer};
  const Path source = target_source("differential.c");
  const Path ours = compile(folder, source, {.flags = flags, .name = "ours"});
  const Path theirs =
      compile(folder, source, {.compiler = "clang-19", .flags = flags, .name = "theirs"});
  for (const std::string seed : {"a", "X", "XX", "XXX"}) write_file(folder / "seeds" / seed, seed);

  int faults = 0;
  std::istringstream names(run_checked({ours}).output);
  for (std::string name; names >> name;) {
    CAPTURE(name);
    const Surroundings surroundings{.environment = {{"HARNESS", name}}, .directory = folder.path()};
    const bool is_correct = name.starts_with("correct");
    if (!is_correct) {
      Surroundings quiet = surroundings;
      for (const std::string tool : {"ASAN", "LSAN", "MSAN", "TSAN", "UBSAN"}) {
        quiet.environment[tool + "_OPTIONS"] = "symbolize=0";
      }
      if (run({theirs, "-runs=0", "-rss_limit_mb=500", "seeds"}, quiet).status == 0) continue;
      faults++;
    }
    const Campaign campaign =
        fuzz(folder / name,
             {"-i", "seeds", "--max-execs", "50", "--memory-limit", "500", "--stop-on-crash"},
             {ours}, surroundings);
    CAPTURE(campaign.outcome.errors);
    CHECK(campaign.outcome.status == (is_correct ? 0 : 3));
    CHECK(campaign.inputs("hangs").empty());
  }
  CHECK(faults >= least_faults);
}

TEST_CASE("differential: with no sanitizer") { compare_under("", 10); }
TEST_CASE("differential: under ASan") { compare_under(",address", 20); }
TEST_CASE("differential: under LSan") { compare_under(",leak", 14); }
TEST_CASE("differential: under MSan") { compare_under(",memory", 12); }
TEST_CASE("differential: under TSan") { compare_under(",thread", 12); }
TEST_CASE("differential: under UBSan") { compare_under(",undefined", 14); }

}  // namespace
}  // namespace ijon::test
