// Deep states in programs that take a sequence of records, with no annotation.
#include "test/support/campaign.h"
#include "test/support/catch.h"
#include "test/support/compile.h"
#include "test/support/paths.h"

namespace ijon::test {
namespace {

constexpr int crash_saved = 3;

TEST_CASE("records: dialogues and sequences of operations are solved") {
  const TemporaryFolder folder;
  const Words command{compile(folder, target_source("dialogues.cpp"),
                              {"ijon-c++", {"-O1", "-std=c++17", "-fsanitize=fuzzer"}})};
  const auto solve = [&](const std::string& dialogue, const Words& options) {
    return fuzz(folder / (dialogue + std::to_string(options.size())),
                options + Words{"--stop-on-crash"}, command, {{{"DIALOGUE", dialogue}}});
  };
  for (const char* dialogue : {"spells", "names", "menu", "stream", "provider", "settings"}) {
    CAPTURE(dialogue);
    CHECK(solve(dialogue, {"--max-execs", "1000000"}).outcome.status == crash_saved);
  }
  CHECK(solve("provider", {"--max-execs", "50000", "--without", "records"}).outcome.status == 0);
}

TEST_CASE("records: an unknown strategy is refused, with the nearest name") {
  const Outcome outcome = run({"ijond", "--without", "record", "--", "true"});
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.errors, "such as records"));
}

}  // namespace
}  // namespace ijon::test
