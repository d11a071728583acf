// The search as users start it: with automatic annotations, and with several workers.
#include "test/end_to_end/probe.h"
#include "test/support/campaign.h"
#include "test/support/catch.h"

namespace ijon::test {
namespace {

TEST_CASE("defaults: one worker and two threaded ones get past the usual obstacles") {
  const TemporaryFolder folder;
  const Words command = build_as(folder, "obstacles.c", "harness", {"-O1"});
  for (const std::string jobs : {"1", "2"}) {
    for (const std::string obstacle : {"integer", "cases", "string"}) {
      CAPTURE(jobs, obstacle);
      const Campaign campaign = fuzz_with_auto(
          folder / (obstacle + jobs), {"-j", jobs, "--max-execs", "400000", "--stop-on-crash"},
          command, {{{"OBSTACLE", obstacle}}});
      CAPTURE(campaign.outcome.errors);
      CHECK(campaign.outcome.status == 3);
      CHECK(occurrences(campaign.outcome.errors, "it is a new ") == 1);
    }
  }
}

TEST_CASE(
    "defaults: two threaded workers use up a budget exactly, and resume with all that they kept") {
  const TemporaryFolder folder;
  const Words command = build_as(folder, "tally.c", "harness", {"-O1"});
  const Words options{"-j", "2", "--max-execs", "60000"};
  const Campaign first = fuzz_with_auto(folder / "out", options, command);
  CAPTURE(first.outcome.errors);
  CHECK(first.outcome.status == 0);
  CHECK(first.number("execs_done") == 60000);
  const Words kept = first.inputs("queue");

  const Campaign second = fuzz_with_auto(folder / "out", options, command);
  CAPTURE(second.outcome.errors);
  CHECK(second.outcome.status == 0);
  CHECK(second.number("execs_done") == 120000);
  const Words later = second.inputs("queue");
  CHECK(std::ranges::mismatch(kept, later).in1 == kept.end());
}

}  // namespace
}  // namespace ijon::test
